import type { Entry } from '#libs/domain/kernel/event';
import { inheritsFrom } from './authors.js';
import { must } from './fault.js';
import type { Revision, World } from './world.js';

export const peopleRules = {
  MemberBound(world: World, { data: { member, identity } }: Entry<'MemberBound'>): void {
    world.people.set(member, { identity, sessions: new Map() });
    world.namesOf.set(identity, [...(world.namesOf.get(identity) ?? []), member]);
  },
  SignedIn(world: World, { data: { member, session, expiresAt } }: Entry<'SignedIn'>): void {
    const person = world.people.get(member);
    must(person !== undefined && world.members.has(member), `${member} signed in, and was no bound member.`);
    person.sessions.set(session, Date.parse(expiresAt));
  },
  SignedOut(world: World, { data: { member, session } }: Entry<'SignedOut'>): void {
    if (session) world.people.get(member)?.sessions.delete(session);
    else world.people.get(member)?.sessions.clear();
  },
};

/** A session is checked just before its command is stamped, and may expire in between. */
const SLACK_MILLISECONDS = 60_000;

export function checkPeople(world: World, revision: Revision, event: Entry<'RevisionApproved'>): void {
  const { actor, signedIn, time, clock = time } = event;
  const approved = `${actor} approved revision ${event.data.revision}`;
  const person = world.people.get(actor);
  const inSession = [...(person?.sessions.values() ?? [])].some((end) => Date.parse(clock) < end + SLACK_MILLISECONDS);
  must(!signedIn || inSession, `${approved} as signed in, and had no session.`);
  for (const name of world.namesOf.get(person?.identity ?? '') ?? []) {
    const isAuthor = revision.savedBy.includes(name) || inheritsFrom(world, revision, name);
    must(!isAuthor, `${approved}, which the same person wrote as ${name}.`);
  }
  if (!world.requireSignedInReview) return;
  must(signedIn === true, `${approved} with a token, though the policy required them to sign in.`);
  for (const name of revision.savedBy)
    must(world.people.has(name), `${approved}, whose author ${name} was bound to no person.`);
}
