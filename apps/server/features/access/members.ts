import { routes } from '#libs/api/routes';
import { may } from '#libs/domain/access/caller';
import { addMember, changeMember, issueToken, removeMember, revokeToken } from '#libs/domain/access/decisions';
import { type Permission, PERMISSIONS } from '#libs/domain/access/roles';
import { findMember, tokens } from '#libs/domain/access/state';
import { recorded } from '#libs/domain/kernel/state';
import { described } from '#projections/access/people';
import { presentMember, presentToken } from '#projections/access/present';
import { memberQueries } from '#projections/access/queries';
import { command, type CommandContext, query, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

function newTokenHash({ keys, command: id }: CommandContext): string {
  return keys.tokenHash(keys.token(id));
}

function limitOf(content: boolean | undefined): false | undefined {
  return content ? undefined : content;
}

@Handlers()
export class MemberHandlers {
  readonly queries = serve('audit', memberQueries);

  readonly getMe = query(routes.getMe, {
    permission: 'identify',
    views: [],
    answer: ({ caller, workspace }) => ({
      name: caller.name,
      role: caller.role,
      agents: caller.agents ?? null,
      ...(caller.content !== false && described(workspace.writer.state, caller.name)),
      signedIn: caller.signedIn,
      permissions: (Object.keys(PERMISSIONS) as Permission[]).filter((permission) => may(caller, permission)),
      sourceHidden: workspace.content.hidesSource,
    }),
  });

  readonly addMember = command(routes.addMember, {
    permission: 'administer',
    decide: (context, { name, role, agents, content, expiresAt }) =>
      addMember(
        context,
        { member: name, role, agents },
        { hash: newTokenHash(context), content: limitOf(content), expiresAt },
      ),
    // Not from the member's record, which may be gone by the time of a repeat.
    answer: ({ state, keys, command: id }, member, tokenId) => ({
      ...presentMember({ ...member, createdAt: recorded(state, tokens, [member.name, tokenId]).createdAt }),
      token: keys.token(id),
      tokenId,
    }),
  });

  readonly changeMember = command(routes.changeMember, {
    permission: 'administer',
    decide: (context, { member, ...changes }) => changeMember(context, member, changes),
    answer: ({ state }, { member }) => ({ ...presentMember(findMember(state, member)), ...described(state, member) }),
  });

  readonly removeMember = command(routes.removeMember, {
    permission: 'administer',
    decide: (context, { member }) => removeMember(context, member),
    answer: () => null,
  });

  readonly issueToken = command(routes.issueToken, {
    permission: 'administer',
    decide: (context, { member, content, ...limits }) =>
      issueToken(context, member, { hash: newTokenHash(context), content: limitOf(content), ...limits }),
    answer: ({ state, keys, command: id }, { member }, tokenId) => ({
      ...presentToken(recorded(state, tokens, [member, tokenId])),
      token: keys.token(id),
    }),
  });

  readonly revokeToken = command(routes.revokeToken, {
    permission: 'administer',
    decide: (context, { member, id }) => revokeToken(context, member, id),
    answer: ({ state }, { member, id }) => presentToken(recorded(state, tokens, [member, id])),
  });
}
