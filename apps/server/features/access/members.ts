import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/access';
import { may } from '#libs/domain/access/caller';
import { addMember, changeMember, issueToken, removeMember, revokeToken } from '#libs/domain/access/decisions';
import { type Permission, PERMISSIONS } from '#libs/domain/access/roles';
import { findMember, type Member, type Token, tokens } from '#libs/domain/access/state';
import { recorded } from '#libs/domain/kernel/state';
import { listPage } from '#libs/projection-runner/page';
import { accessView, memberList, tokensOfMember } from '#projections/access/projection';
import { command, type CommandContext, query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

function presentMember({ name, role, agents, createdAt }: Member): api.Member {
  return { name, role, agents: agents ?? null, createdAt };
}

function presentToken({ id, member, agents, createdAt, expiresAt, revokedAt }: Token): api.Token {
  return { id, member, agents: agents ?? null, createdAt, expiresAt: expiresAt ?? null, revokedAt: revokedAt ?? null };
}

function newTokenHash({ keys, command: id }: CommandContext): string {
  return keys.tokenHash(keys.token(id));
}

@Handlers()
export class MemberHandlers {
  readonly getMe = query(routes.getMe, {
    permission: 'member',
    views: [],
    answer: ({ caller, workspace }) => ({
      name: caller.name,
      role: caller.role,
      agents: caller.agents ?? null,
      permissions: (Object.keys(PERMISSIONS) as Permission[]).filter((permission) => may(caller, permission)),
      sourceHidden: workspace.content.hidesSource,
    }),
  });

  readonly addMember = command(routes.addMember, {
    permission: 'administer',
    decide: (context, { name, role, agents, expiresAt }) =>
      addMember(context, { member: name, role, agents }, { hash: newTokenHash(context), expiresAt }),
    // Not from the member's record, which may be gone by the time of a repeat.
    answer: ({ state, keys, command: id }, member, tokenId) => ({
      ...presentMember({ ...member, createdAt: recorded(state, tokens, [member.name, tokenId]).createdAt }),
      token: keys.token(id),
      tokenId,
    }),
  });

  readonly listMembers = query(routes.listMembers, {
    permission: 'audit',
    views: [accessView],
    answer: ({ views }, paging) => listPage(views, memberList, paging, {}, presentMember),
  });

  readonly changeMember = command(routes.changeMember, {
    permission: 'administer',
    decide: (context, { member, ...changes }) => changeMember(context, member, changes),
    answer: ({ state }, { member }) => presentMember(findMember(state, member)),
  });

  readonly removeMember = command(routes.removeMember, {
    permission: 'administer',
    decide: (context, { member }) => removeMember(context, member),
    answer: () => null,
  });

  readonly issueToken = command(routes.issueToken, {
    permission: 'administer',
    decide: (context, { member, ...limits }) => issueToken(context, member, { hash: newTokenHash(context), ...limits }),
    answer: ({ state, keys, command: id }, { member }, tokenId) => ({
      ...presentToken(recorded(state, tokens, [member, tokenId])),
      token: keys.token(id),
    }),
  });

  readonly listTokens = query(routes.listTokens, {
    permission: 'audit',
    views: [accessView],
    answer: ({ views }, { member, ...paging }) =>
      listPage(views, tokensOfMember, paging, { where: { member: findMember(views, member).name } }, presentToken),
  });

  readonly revokeToken = command(routes.revokeToken, {
    permission: 'administer',
    decide: (context, { member, id }) => revokeToken(context, member, id),
    answer: ({ state }, { member, id }) => presentToken(recorded(state, tokens, [member, id])),
  });
}
