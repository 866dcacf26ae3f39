import { findAgent } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { policyOf } from '../workspace/state.js';
import { unreviewedSourceBy } from './authors.js';
import { requireIntact } from './intact.js';
import { findRevision, type Revision } from './state.js';

export function* approve({ state, actor }: Context, agent: string, number: number, hash: string): Decision {
  const revision = findRevision(state, agent, number);
  requireIntact(state, revision, 'be approved');
  requireHash(revision, hash);
  const why = whyNotTheirsToApprove(state, revision, actor);
  if (why) throw new Refusal('self-approval', why);
  if (!revision.approval)
    yield {
      type: 'RevisionApproved',
      data: { agent, revision: number, version: revision.version, hash },
    };
}

export function whyNotTheirsToApprove(state: RecordReader, revision: Revision, member: string): string | undefined {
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

export function awaitsReview(state: RecordReader, revision: Revision): boolean {
  return policyOf(state).requireReview && !revision.approval;
}

/** `action` completes "before it can …". */
export function requireReviewed(state: RecordReader, revision: Revision, action: string): void {
  if (!awaitsReview(state, revision)) return;
  throw new Refusal(
    'review-required',
    `This workspace requires review. A revision must be saved, and then approved by a member who saved none of its versions, before it can ${action}.`,
  );
}
