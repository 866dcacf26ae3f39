import type { Context, Decision } from '../decision.js';
import { Refusal } from '../refusal.js';
import type { RecordReader } from '../state.js';
import { policyOf } from '../workspace/state.js';
import { findRevision, type Revision } from './state.js';

export function* approve({ state, actor }: Context, agent: string, number: number, hash: string): Decision {
  const revision = findRevision(state, agent, number);
  if (revision.hash !== hash) {
    throw new Refusal(
      'hash-mismatch',
      `That is not the hash of revision ${number}, which is at version ${revision.version}. Read it again, and approve what it holds now.`,
    );
  }
  if (revision.savedBy.includes(actor)) {
    throw new Refusal('self-approval', `You saved a version of revision ${number}, so another member must approve it.`);
  }
  if (!revision.approval)
    yield { type: 'RevisionApproved', data: { agent, revision: number, version: revision.version, hash } };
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
