import type { Fold } from '../kernel/fold.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, table, update } from '../kernel/state.js';
import type { Role } from './roles.js';
import type { signInEvents } from './sign-in-events.js';
import { members } from './state.js';

export interface Description {
  name?: string;
  email?: string;
}

/** A bound member. It outlasts the member's removal, since their name stays in the log. */
export interface Person {
  member: string;
  issuer: string;
  identity: string;
  fallbackRole?: Role;
  /** Missing until they first sign in. */
  description?: Seal;
  /** Sessions from before this position have ended. */
  sessionsFrom: number;
  /** With the scope that the member had. */
  removed?: { agents?: string[] };
  readmitted?: true;
}

export const people = table<[member: string], Person>('people');
/** Every member that a person has been, oldest first. */
export const identities = table<[identity: string], string[]>('identities');
const sessions = table<[hash: string], { member: string; expiresAt: string; position: number }>('sessions');
const lastRestore = table<[], number>('sessions_last_restore');

/** It runs before the fold of members, to see the scope of one who is removed. */
export const peopleFold: Fold<keyof typeof signInEvents> = {
  MemberBound(state, { data, position }) {
    const { member, identity } = data;
    const before = state.get(people, [member]);
    const description = before?.identity === identity ? before.description : undefined;
    const removed = state.get(members, [member]) ? undefined : {};
    state.put(people, [member], { ...data, description, removed, sessionsFrom: position });
    const others = (state.get(identities, [identity]) ?? []).filter((name) => name !== member);
    state.put(identities, [identity], [...others, member]);
  },
  MemberDescribed: (state, { data, seals }) => update(state, people, [data.member], { description: seals.person }),
  SignedIn: (state, { data: { member, session, expiresAt }, position }) =>
    state.put(sessions, [session], { member, expiresAt, position }),
  SignedOut(state, { data: { member, session }, position }) {
    if (session) state.delete(sessions, [session]);
    else update(state, people, [member], { sessionsFrom: position });
  },
  PersonReadmitted: (state, { data }) => update(state, people, [data.member], { readmitted: true }),
  MemberRemoved(state, { data: { member } }) {
    if (!state.get(people, [member])) return;
    update(state, people, [member], { removed: { agents: recorded(state, members, [member]).agents } });
  },
  // A backup would bring back the sessions that have ended since.
  LogRestored: (state, { position }) => state.put(lastRestore, [], position),
};

/** The member that an identity is bound to now, even if they were removed. */
export function personOf(state: RecordReader, identity: string): Person | undefined {
  const member = state.get(identities, [identity])?.at(-1);
  const person = member === undefined ? undefined : state.get(people, [member]);
  return person?.identity === identity ? person : undefined;
}

/** A member, and every other that the same person has been. */
export function namesOfPerson(state: RecordReader, member: string): string[] {
  const person = state.get(people, [member]);
  return person ? recorded(state, identities, [person.identity]) : [member];
}

/** Undefined if there is no such session, or it has ended. */
export function memberOfSession(state: RecordReader, hash: string, now: number): string | undefined {
  const session = state.get(sessions, [hash]);
  if (!session || now >= Date.parse(session.expiresAt)) return undefined;
  const { member, sessionsFrom, removed } = recorded(state, people, [session.member]);
  return removed || session.position < Math.max(sessionsFrom, state.get(lastRestore, []) ?? 0) ? undefined : member;
}
