import type { Candidate } from '#libs/configuration/candidate';
import type { Context, Decision } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { needsReview, rollBack } from '../releases/activation.js';
import { candidateOf } from '../releases/candidacy.js';
import { requireGuarded } from '../releases/guards.js';
import { type Release, release } from '../releases/release.js';
import { fork, openDraft, save } from '../revisions/drafts.js';
import { requireHash } from '../revisions/review.js';
import { requireSound } from '../revisions/save-checks.js';
import { activeRevision, findRevision, isOpenDraft, isOutdated, type Revision } from '../revisions/state.js';
import { requireStatusFor, sourceChanged } from './conversation.js';
import { findProposal, hasSourceChanged, lastRound, type Proposal } from './state.js';

/** The last round's change, checked afresh. Undefined if that round has none, or it was erased. */
export interface Change {
  candidate?: Candidate;
  /** The round that the caller read. */
  round?: number;
  /** Apply the staged draft as it stands, which the caller read with this hash. */
  draftHash?: string;
}

function requireRound(proposal: Proposal, read: number | undefined): void {
  const { number } = lastRound(proposal);
  if (read === undefined || read === number) return;
  throw new Refusal(
    'round-changed',
    `Proposal ${proposal.id} is at round ${number}, not ${read}. Look at what it holds now, and try again.`,
  );
}

/** The draft that it was staged in, unless somebody has made that their own, or production has moved since. */
function untouchedDraft(state: RecordReader, { agent, staged }: Proposal): Revision | undefined {
  const draft = staged && findRevision(state, agent, staged.revision);
  const isOpen = draft && isOpenDraft(draft) && !isOutdated(state, draft);
  return isOpen && draft.hash === staged?.hash && !isErased(state, draft.config) ? draft : undefined;
}

/** The draft that it is staged in, if somebody has saved other text there. */
export function changedDraft(state: RecordReader, { agent, status, staged }: Proposal): Revision | undefined {
  const draft = status === 'staged' && staged && findRevision(state, agent, staged.revision);
  return draft && isOpenDraft(draft) && draft.hash !== staged.hash ? draft : undefined;
}

function stagedDraft(state: RecordReader, proposal: Proposal, { round, draftHash }: Change): number {
  const { id, agent, status, staged } = proposal;
  requireRound(proposal, round);
  requireApplicable(state, proposal);
  if (status !== 'staged' || !staged)
    throw new Refusal('proposal-status', `Proposal ${id} is in no draft. Stage it first.`);
  requireHash(openDraft(state, agent, staged.revision), draftHash);
  return staged.revision;
}

/** The draft that holds its last round as it was staged, so that an apply need not save one first. */
export function unchangedDraft(state: RecordReader, proposal: Proposal): Revision | undefined {
  return proposal.status === 'staged' ? untouchedDraft(state, proposal) : undefined;
}

export function requireApplicable(state: RecordReader, proposal: Proposal): void {
  requireStatusFor('stage', proposal);
  if (hasSourceChanged(state, proposal)) throw sourceChanged(state, proposal.agent);
}

export function changeErased(id: string): Refusal {
  return new Refusal('content-erased', `The change of proposal ${id} was erased. Ask for it again.`);
}

/** Returns the draft's number. */
export function* stage(context: Context, id: string, { candidate, round }: Change): Decision<number> {
  const { state } = context;
  const proposal = findProposal(state, id);
  const { agent, rounds } = proposal;
  requireRound(proposal, round);
  requireApplicable(state, proposal);
  if (!candidate) throw changeErased(id);
  requireSound(state, candidate);

  const draft = untouchedDraft(state, proposal);
  if (draft && proposal.status === 'staged') return draft.number;
  const revision = draft?.number ?? (yield* fork(context, agent));
  // Saving what is already saved would only clear the caller's edits.
  if (draft?.hash !== candidate.hash)
    yield* save(context, agent, revision, { candidate, baseVersion: draft?.version ?? 1 });
  const authors = [...new Set(rounds.map(({ by }) => by))];
  yield { type: 'ProposalStaged', data: { proposal: id, agent, round: rounds.length, revision, authors } };
  return revision;
}

/** Where review is required it stages the change, and activates that draft once it is approved. */
export function* apply(
  context: Context,
  id: string,
  change: Change,
  wanted: Pick<Release, 'note' | 'guard' | 'rollout'>,
): Decision {
  const { state } = context;
  const proposal = findProposal(state, id);
  const { agent, status, staged, rounds } = proposal;
  if (status === 'applied') {
    requireRound(proposal, change.round);
    if (wanted.guard && staged) requireGuarded(state, findRevision(state, agent, staged.revision));
    return;
  }
  if (wanted.rollout && status === 'staged' && staged?.revision === candidateOf(state, agent)?.number)
    return requireRound(proposal, change.round);
  const revision = change.draftHash ? stagedDraft(state, proposal, change) : yield* stage(context, id, change);
  const wasStaged = status === 'staged' && staged?.revision === revision;
  if (!wasStaged && needsReview(state, findRevision(state, agent, revision))) return;
  yield* release(context, agent, revision, wanted);
  // It stays staged through a rollout, and is applied by the activation at its end.
  if (!wanted.rollout) yield { type: 'ProposalApplied', data: { proposal: id, agent, round: rounds.length, revision } };
}

export function* restore(context: Context, id: string, reason: string | undefined): Decision {
  const proposal = findProposal(context.state, id);
  const { agent, status, previous } = proposal;
  if (status === 'restored') return;
  requireRestorable(context.state, proposal);
  const revision = yield* rollBack(context, agent, { to: previous, reason: reason ?? `Restored from proposal ${id}.` });
  yield { type: 'ProposalRestored', data: { proposal: id, agent, revision } };
}

export function requireRestorable(state: RecordReader, proposal: Proposal): void {
  const { id, agent, staged } = proposal;
  requireStatusFor('restore', proposal);
  const active = activeRevision(state, agent).number;
  if (active === staged?.revision) return;
  throw new Refusal(
    'active-changed',
    `Proposal ${id} made revision ${staged?.revision}, and revision ${active} is the active one now. Roll back to the revision that you want instead.`,
    { activeRevision: active },
  );
}
