import { findAgent, modeOf } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { invalidField, Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { difference } from '../revisions/difference.js';
import { openDraft, rebasePath } from '../revisions/drafts.js';
import { requireIntact } from '../revisions/intact.js';
import { requireReviewed } from '../revisions/review.js';
import { activeRevision, findRevision, isUnreleased, type Revision } from '../revisions/state.js';
import { requireAcknowledged } from './acknowledgment.js';
import {
  type Activation,
  type Expected,
  requireCleared,
  requireStillActive,
  rollBack,
  switchToDraft,
} from './activation.js';
import { candidateOf, requireNoRollout, startRollout, type WantedRollout } from './candidacy.js';
import { armGuard, requireGuarded, type WantedGuard } from './guards.js';

export interface Release extends Activation, Expected {
  /** Also take the agent out of dry run. */
  live?: boolean;
  guard?: WantedGuard;
  /** Make the draft the candidate of a rollout, which activates it in the end. */
  rollout?: WantedRollout;
  /** The revision that the change builds on, where that is not the one that was active at the draft's fork. */
  base?: number;
  /** Recorded if the revision turns out to be an inactive one, so that this is a rollback. */
  reason?: string;
}

/**
 * The one way into production: activate, roll out, push, import, promote, deploy and apply all end here.
 * Releasing the active revision again changes nothing.
 */
export function* release(context: Context, agent: string, number: number, wanted: Release): Decision {
  const { state } = context;
  const revision = findRevision(state, agent, number);
  const isNew = isUnreleased(revision);
  const goesLive = wanted.live === true && modeOf(findAgent(state, agent)) === 'dry-run';
  requireStillActive(state, agent, wanted);
  if (wanted.rollout) return yield* rollOut(context, revision, wanted, wanted.rollout);
  if (wanted.guard && !isNew && !goesLive) return requireGuarded(state, revision);

  if (isNew) {
    if (revision.state === 'candidate') requireCleared(state, revision);
    else requireReady(state, openDraft(state, agent, number), wanted);
    yield* switchToDraft(context, revision, wanted);
  } else if (revision.state === 'inactive') yield* rollBack(context, agent, { to: number, reason: wanted.reason });
  if (goesLive) yield* goLive(state, revision);
  if (wanted.guard) yield* armGuard(context, revision, wanted.guard);
}

function* rollOut(context: Context, draft: Revision, wanted: Release, plan: Exclude<WantedRollout, false>): Decision {
  const { state } = context;
  if (wanted.guard || wanted.live)
    throw invalidField('rollout', 'A rollout needs no guard, and keeps the mode. Send it without `guard` and `live`');
  requireNoRollout(state, draft.agent);
  requireReady(state, openDraft(state, draft.agent, draft.number), wanted);
  yield* startRollout(context, draft, wanted, plan);
}

/** Releasing a draft that builds on another revision than the active one undoes a change, so it takes `replaces`. */
export function requireCurrent(
  state: RecordReader,
  draft: Revision,
  { replaces, base = draft.base, via }: Partial<Release>,
): void {
  const active = activeRevision(state, draft.agent);
  const builtOn = base === undefined ? active : lastActiveAt(state, draft.agent, base);
  if (replaces === undefined && builtOn.number !== active.number) throw outdated(draft, builtOn, active, via);
}

/** A push or a deploy builds on the one before. If that never got beyond its rollout, production is still its control. */
export function lastActiveAt(state: RecordReader, agent: string, number: number): Revision {
  const revision = findRevision(state, agent, number);
  return revision.activation ? revision : findRevision(state, agent, revision.firstReplaced ?? number);
}

function requireReady(state: RecordReader, draft: Revision, wanted: Release): void {
  requireIntact(state, draft, 'be activated');
  requireCurrent(state, draft, wanted);
  requireCleared(state, draft);
}

function* goLive(state: RecordReader, revision: Revision): Decision {
  for (const serving of [revision, candidateOf(state, revision.agent) ?? []].flat()) {
    requireIntact(state, serving, 'go live');
    requireReviewed(state, serving, 'go live');
    requireAcknowledged(state, serving);
  }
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
