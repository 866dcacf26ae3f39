import type { Caller } from '../access/caller.js';
import { namesOfPerson, people } from '../access/people.js';
import { findAgent } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { policyOf, requiresReview } from '../workspace/state.js';
import { unreviewedSourceBy } from './authors.js';
import { requireIntact } from './intact.js';
import { findRevision, type Revision } from './state.js';

type Approver = Pick<Caller, 'name' | 'signedIn'>;

export function* approve({ state, actor, signedIn }: Context, agent: string, number: number, hash: string): Decision {
  const revision = findRevision(state, agent, number);
  requireIntact(state, revision, 'be approved');
  requireHash(revision, hash);
  const own = whyTheirOwn(state, revision, actor);
  if (own) throw new Refusal('self-approval', own);
  const unproven = whyNotBetweenPeople(state, revision, { name: actor, signedIn });
  if (unproven) throw new Refusal('sign-in-required', unproven);
  if (!revision.approval || awaitsReview(state, revision))
    yield {
      type: 'RevisionApproved',
      data: { agent, revision: number, version: revision.version, hash },
    };
}

export function whyNotTheirsToApprove(state: RecordReader, revision: Revision, approver: Approver): string | undefined {
  return whyTheirOwn(state, revision, approver.name) ?? whyNotBetweenPeople(state, revision, approver);
}

function whyNotBetweenPeople(state: RecordReader, revision: Revision, approver: Approver): string | undefined {
  if (!policyOf(state).requireSignedInReview) return undefined;
  if (!approver.signedIn) return 'In this workspace an approver must sign in, and you hold a token. Sign in first.';
  const unbound = revision.savedBy.find((member) => !state.get(people, [member]));
  return (
    unbound &&
    `${unbound} saved a version of revision ${revision.number}, and is bound to no person. Ask an admin to bind that member, or have a person fork it and another approve that.`
  );
}

/** A person who was removed and came back is another member, and still the author. */
function whyTheirOwn(state: RecordReader, revision: Revision, member: string): string | undefined {
  return namesOfPerson(state, member)
    .map((name) => whySavedBy(state, revision, name))
    .find(Boolean);
}

function whySavedBy(state: RecordReader, revision: Revision, member: string): string | undefined {
  const { agent, number, savedBy } = revision;
  if (savedBy.includes(member)) return `You saved a version of revision ${number}, so another member must approve it.`;
  const source = unreviewedSourceBy(state, revision, member);
  return (
    source &&
    `Revision ${number} comes from what you saved in revision ${source.number}${source.agent === agent ? '' : findAgent(state, source.agent).staging ? ' of a staging copy' : ' of production'}, which nobody has approved, so another member must approve it.`
  );
}

/** A save between reading a draft and acting on it must not slip in text that the caller never saw. */
export function requireHash({ number, version, hash }: Revision, read: string | undefined): void {
  if (read === undefined || read === hash) return;
  throw new Refusal(
    'hash-mismatch',
    `Revision ${number} is at version ${version}, whose hash is not the one that you read. Look at what it holds now, and try again.`,
  );
}

/** An approval from before `requireSignedInReview` counts only if it meets that policy too. */
export function awaitsReview(state: RecordReader, revision: Revision): boolean {
  const { approval } = revision;
  if (!approval) return requiresReview(state);
  return whyNotBetweenPeople(state, revision, { name: approval.by, signedIn: approval.signedIn }) !== undefined;
}

/** `action` completes "before it can …". */
export function requireReviewed(state: RecordReader, revision: Revision, action: string): void {
  if (!awaitsReview(state, revision)) return;
  const approver = policyOf(state).requireSignedInReview ? 'signed-in person' : 'member';
  throw new Refusal(
    'review-required',
    `This workspace requires review. A revision must be saved, and then approved by a ${approver} who saved none of its versions, before it can ${action}.`,
  );
}
