import { sameValue } from '#libs/configuration/normalise';
import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import { requireFreeName } from '../kernel/names.js';
import { invalidField, notFound, Refusal } from '../kernel/refusal.js';
import { scanAll, type StateReader } from '../kernel/state.js';
import { may } from './caller.js';
import type { Role } from './roles.js';
import { findMember, isUsable, type Member, members, tokens } from './state.js';

type NewToken = Pick<DataOf<'TokenIssued'>, 'hash' | 'agents' | 'content' | 'expiresAt'>;

/** Returns the id of the member's first token. */
export function* addMember(context: Context, member: DataOf<'MemberAdded'>, token: NewToken): Decision<string> {
  requireFreeName(context.state, 'member', member.member);
  yield { type: 'MemberAdded', data: member };
  return yield* issueToken(context, member.member, token);
}

export function* changeMember(
  context: Context,
  name: string,
  changes: { role?: Role; agents?: string[] | null; ifRole?: Role; ifAgents?: string[] | null },
): Decision {
  const member = findMember(context.state, name);
  const role = changes.role ?? member.role;
  const agents = changes.agents === null ? undefined : (changes.agents ?? member.agents);
  if (role === member.role && sameValue(agents, member.agents)) return;
  const { ifRole = member.role, ifAgents = member.agents } = changes;
  if (ifRole !== member.role || !sameValue(ifAgents ?? undefined, member.agents)) {
    const now = `${member.role}, for ${member.agents?.join(', ') ?? 'all agents'}`;
    throw new Refusal('stale-version', `Somebody has changed ${name} meanwhile, who is now ${now}. Start from that.`);
  }
  yield { type: 'MemberChanged', data: { member: name, role, agents } };
  requireAnAdmin(context);
}

export function* removeMember(context: Context, name: string): Decision {
  findMember(context.state, name);
  yield { type: 'MemberRemoved', data: { member: name } };
  requireAnAdmin(context);
}

export function* issueToken({ state, now, newId }: Context, member: string, token: NewToken): Decision<string> {
  const holder = findMember(state, member);
  if (token.content === false && !may(holder, 'readEntries'))
    throw invalidField('content', `such a token only reads the log, which the role ${holder.role} may not`);
  if (token.expiresAt !== undefined && Date.parse(token.expiresAt) <= now) {
    throw invalidField('expiresAt', `${token.expiresAt} has passed. Give a later time, or none`);
  }
  const id = newId();
  yield { type: 'TokenIssued', data: { member, token: id, ...token } };
  return id;
}

export function* revokeToken(context: Context, member: string, id: string): Decision {
  const token = context.state.get(tokens, [member, id]);
  if (!token) throw notFound(`token ${id} of the member "${member}"`);
  if (token.revokedAt) return;
  yield { type: 'TokenRevoked', data: { member, token: id } };
  requireAnAdmin(context);
}

export function* fullAdmins(state: StateReader): Generator<Member, void> {
  for (const member of scanAll(state, members, [], ({ name }) => [name])) {
    if (member.role === 'admin' && !member.agents) yield member;
  }
}

export function hasAnAdmin(state: StateReader, now: number): boolean {
  for (const { name } of fullAdmins(state)) {
    for (const token of scanAll(state, tokens, [name], ({ id }) => [name, id])) {
      if (!token.agents && token.content !== false && isUsable(token, now)) return true;
    }
  }
  return false;
}

function requireAnAdmin({ state, now }: Context): void {
  if (hasAnAdmin(state, now)) return;
  throw new Refusal(
    'last-admin',
    'That would leave nobody to administer the workspace. Add an admin or a token first.',
  );
}
