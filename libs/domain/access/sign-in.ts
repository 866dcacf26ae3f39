import { sameValue } from '#libs/configuration/normalise';
import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import { isFreeName } from '../kernel/names.js';
import { notFound, Refusal } from '../kernel/refusal.js';
import { hasAnAdmin } from './decisions.js';
import { type Description, memberOfSession, people, type Person, personOf } from './people.js';
import type { Role } from './roles.js';
import { findMember } from './state.js';

export const SESSION_SECONDS = 12 * 3600;

export type Identity = Pick<DataOf<'MemberBound'>, 'issuer' | 'identity'>;

/** What the provider says of somebody. */
export interface Arrival extends Identity {
  /** That of their first group which has one. */
  role: Role | undefined;
  description: Description;
}

/** Returns the member, or undefined if they have no role. That is no refusal, since it ends the sessions that they have. */
export function* signIn(context: Context, arrival: Arrival, session: string): Decision<string | undefined> {
  const { state, now, seal, open } = context;
  const known = personOf(state, arrival.identity);
  if (known?.removed && !known.readmitted)
    throw new Refusal('forbidden', `Your member, ${known.member}, was removed. Ask an admin to readmit you.`);
  const present = known?.removed ? undefined : known;
  const role = arrival.role ?? present?.fallbackRole;
  if (!role) {
    if (present?.description) yield { type: 'SignedOut', data: { member: present.member } };
    return undefined;
  }

  const member = present?.member ?? (yield* join(context, arrival, role, known));
  yield* takeRole(context, member, role);
  if (!present?.description || !sameValue(open(present.description), arrival.description))
    yield { type: 'MemberDescribed', data: { member }, seals: { person: seal(arrival.description) } };
  const expiresAt = new Date(now + SESSION_SECONDS * 1000).toISOString();
  yield { type: 'SignedIn', data: { member, session, expiresAt } };
  return member;
}

/** A member's name stands in entries for good, so it says nothing of the person. */
function* join({ state }: Context, { issuer, identity }: Identity, role: Role, former?: Person): Decision<string> {
  const stem = `person-${identity.slice(0, 8)}`;
  let member = stem;
  for (let number = 2; !isFreeName(state, 'member', member); number++) member = `${stem}-${number}`;
  yield { type: 'MemberAdded', data: { member, role, agents: former?.removed?.agents } };
  yield { type: 'MemberBound', data: { member, issuer, identity } };
  return member;
}

function* takeRole({ state, now }: Context, member: string, role: Role): Decision {
  const { role: before, agents } = findMember(state, member);
  if (role === before) return;
  const hadAnAdmin = hasAnAdmin(state, now);
  yield { type: 'MemberChanged', data: { member, role, agents } };
  if (!hadAnAdmin || hasAnAdmin(state, now)) return;
  throw new Refusal(
    'last-admin',
    `Your groups give you the role ${role}, but ${member} is the last admin with a token. Add another admin first.`,
  );
}

export function* signOut({ state, now }: Context, session: string): Decision {
  const member = memberOfSession(state, session, now);
  if (member !== undefined) yield { type: 'SignedOut', data: { member, session } };
}

export function* bindMember({ state }: Context, binding: DataOf<'MemberBound'>): Decision {
  const { member, issuer, identity, fallbackRole } = binding;
  findMember(state, member);
  const [own, holder] = [state.get(people, [member]), personOf(state, identity)];
  if (own?.identity === identity && own.fallbackRole === fallbackRole) return;
  if (holder && holder.member !== member && !holder.removed)
    throw new Refusal('already-bound', `That person is bound to ${holder.member}. Remove that member first.`);
  // All that the member did would be shown under another person's name.
  if (own?.description && own.issuer === issuer && own.identity !== identity)
    throw new Refusal('already-bound', `Another person has signed in as ${member}. Add a new member, and bind that.`);
  yield { type: 'MemberBound', data: binding };
}

export function* readmit({ state }: Context, member: string): Decision {
  const person = state.get(people, [member]);
  if (!person?.removed) throw notFound(`removed member "${member}" who was bound to a person`);
  const latest = personOf(state, person.identity);
  if (latest?.removed && !latest.readmitted)
    yield { type: 'PersonReadmitted', data: { member: latest.member, identity: latest.identity } };
}
