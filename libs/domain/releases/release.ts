import { findAgent, modeOf } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { difference } from '../revisions/difference.js';
import { openDraft, rebasePath } from '../revisions/drafts.js';
import { requireIntact } from '../revisions/intact.js';
import { requireReviewed } from '../revisions/review.js';
import { activeRevision, findRevision, type Revision } from '../revisions/state.js';
import { requireTried } from '../trials/gate.js';
import { requireAcknowledged } from './acknowledgment.js';
import {
  type Activation,
  type Expected,
  needsReview,
  requireStillActive,
  rollBack,
  switchToDraft,
} from './activation.js';
import { armGuard, requireGuarded, type WantedGuard } from './guards.js';

export interface Release extends Activation, Expected {
  /** Also take the agent out of dry run. */
  live?: boolean;
  guard?: WantedGuard;
  /** The revision that the change builds on, where that is not the one that was active at the draft's fork. */
  base?: number;
  /** Recorded if the revision turns out to be an inactive one, so that this is a rollback. */
  reason?: string;
}

/**
 * The one way into production: activate, push, import, promote, deploy and apply all end here.
 * Releasing the active revision again changes nothing.
 */
export function* release(context: Context, agent: string, number: number, wanted: Release): Decision {
  const { state } = context;
  const revision = findRevision(state, agent, number);
  const isDraft = revision.state === 'draft';
  const goesLive = wanted.live === true && modeOf(findAgent(state, agent)) === 'dry-run';
  requireStillActive(state, agent, wanted);
  if (wanted.guard && !isDraft && !goesLive) return requireGuarded(state, revision);

  if (isDraft) {
    requireReady(state, openDraft(state, agent, number), wanted);
    yield* switchToDraft(context, revision, wanted);
  } else yield* rollBack(context, agent, { to: number, reason: wanted.reason });
  if (goesLive) yield* goLive(state, revision);
  if (wanted.guard) yield* armGuard(state, revision, wanted.guard);
}

/** Releasing a draft that builds on another revision than the active one undoes a change, so it takes `replaces`. */
export function requireCurrent(
  state: RecordReader,
  draft: Revision,
  { replaces, base = draft.base, via }: Partial<Release>,
): void {
  const active = activeRevision(state, draft.agent);
  if (replaces === undefined && base !== undefined && base !== active.number)
    throw outdated(draft, findRevision(state, draft.agent, base), active, via);
}

function requireReady(state: RecordReader, draft: Revision, wanted: Release): void {
  const active = activeRevision(state, draft.agent);
  requireIntact(state, draft, 'be activated');
  requireCurrent(state, draft, wanted);
  if (needsReview(state, draft)) requireReviewed(state, draft, 'be activated');
  requireTried(state, draft);
  if (modeOf(findAgent(state, draft.agent)) === 'live') requireAcknowledged(state, draft, active);
}

function* goLive(state: RecordReader, revision: Revision): Decision {
  requireIntact(state, revision, 'go live');
  requireReviewed(state, revision, 'go live');
  requireAcknowledged(state, revision);
  yield { type: 'AgentPromoted', data: { agent: revision.agent, revision: revision.number } };
}

function outdated(draft: Revision, base: Revision, active: Revision, via: Release['via']): Refusal {
  const { agent, number, deployedFrom } = draft;
  // The draft of a push or a deploy is undone with the refusal.
  const rebase = via || deployedFrom ? undefined : { agent, revision: number };
  const remedy = rebase ? `Rebase it to keep both changes: POST ${rebasePath(draft)}. Or, if` : 'If';
  const builtOn = via
    ? `The last push or import activated revision ${base.number} of "${agent}"`
    : deployedFrom
      ? `"${deployedFrom.copy}" builds on revision ${base.number} of "${agent}"`
      : `Draft ${number} builds on revision ${base.number}`;
  return new Refusal(
    via ? 'production-moved' : 'draft-outdated',
    `${builtOn}, and ${active.activation?.by} has made revision ${active.number} active since. This would undo that change. ${remedy} you mean to undo it, say that it replaces revision ${active.number}.`,
    { activeRevision: active.number, rebase, ...difference(base, active) },
  );
}
