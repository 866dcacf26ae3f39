import type { Candidate } from '#libs/configuration/candidate';
import type { Note } from '#libs/configuration/note';
import { agents, findAgent, modeOf } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import { requireFreeName } from '../kernel/names.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { appendVersion } from '../revisions/drafts.js';
import { requireIntact } from '../revisions/intact.js';
import { awaitsReview, requireReviewed } from '../revisions/review.js';
import { activeRevision, findRevision, isUnreleased, type Revision, revisions } from '../revisions/state.js';
import { requireTried } from '../trials/gate.js';
import { requireAcknowledged } from './acknowledgment.js';
import { endRollout } from './candidacy.js';
import { lastKnownGood, requireNoRecentRollback, requireNoRecentStop } from './known-good.js';
import { disableOrphanedTrigger } from './orphaned-triggers.js';

export interface Activation extends Pick<DataOf<'RevisionActivated'>, 'via' | 'import'> {
  note: Note;
}

/** An agent's first revision replaces nothing and is in dry run, so it needs no release. */
export function* createAgent(
  context: Context,
  agent: string,
  candidate: Candidate,
  activation: Activation,
  provenance?: Seal,
): Decision {
  requireFreeName(context.state, 'agent', agent);
  yield { type: 'AgentCreated', data: { agent } };
  yield* appendVersion(context, { agent, revision: 1, version: 1 }, candidate, provenance);
  yield* switchToDraft(context, recorded(context.state, revisions, [agent, 1]), activation);
}

/** Checks nothing: that is for `release`. A candidate has its note already. */
export function* switchToDraft(context: Context, draft: Revision, activation: Partial<Activation>): Decision {
  const { state, seal } = context;
  const previous = recorded(state, agents, [draft.agent]).activeRevision || null;
  if (previous) yield* endRollout(context, draft.agent, draft.state === 'candidate' ? 'completed' : 'superseded');
  yield {
    type: 'RevisionActivated',
    data: { ...switchTo(state, draft), previous, via: activation.via, import: activation.import },
    seals: { note: activation.note ? seal(activation.note) : draft.note! },
  };
  yield* disableOrphanedTrigger(state, draft);
}

/** Each is refused unless it names the active revision. */
export interface Expected {
  /** The caller means to replace it, even if that undoes somebody else's change. */
  replaces?: number;
  /** The caller saw it, and says no more than that. */
  ifActive?: number;
}

export interface Rollback extends Expected, Pick<DataOf<'RevisionRolledBack'>, 'evidence'> {
  to?: number;
  reason?: string;
}

/** Returns the revision that is then active. During a rollout, going back to the control only stops it. */
export function* rollBack(
  context: Context,
  agent: string,
  { to, replaces, ifActive, reason, evidence }: Rollback,
): Decision<number> {
  const { state } = context;
  const { split, activeRevision: control } = findAgent(state, agent);
  if (split && (to ?? control) === control) {
    requireStillActive(state, agent, { replaces: replaces === split.candidate ? control : replaces, ifActive });
    yield* endRollout(context, agent, 'stopped', { reason });
    return control;
  }
  if (to === undefined) requireNoRecentStop(state, agent, context.now);
  if (to === undefined && replaces === undefined) requireNoRecentRollback(state, agent, context.now);
  requireStillActive(state, agent, { replaces, ifActive });
  const target = to === undefined ? lastKnownGood(state, agent) : findRevision(state, agent, to);
  if (target.state === 'active') return target.number;
  if (isUnreleased(target)) {
    throw new Refusal(
      'never-active',
      `Revision ${target.number} is a ${target.state}, so there is no going back to it. Activate it instead.`,
    );
  }
  requireIntact(state, target, 'be activated');
  if (needsReview(state, target)) requireReviewed(state, target, 'be live for the first time');
  // A stopped candidate has never been active, so this is no way back, but its release.
  if (!target.activation) requireTried(state, target);
  yield* endRollout(context, agent, 'superseded');
  yield {
    type: 'RevisionRolledBack',
    data: { ...switchTo(state, target), previous: findAgent(state, agent).activeRevision, evidence },
    seals: { note: sealIfGiven(context, reason === undefined ? undefined : { reason }) },
  };
  yield* disableOrphanedTrigger(state, target);
  return target.number;
}

function switchTo(
  state: RecordReader,
  { agent, number, version, hash }: Revision,
): Omit<DataOf<'RevisionRolledBack'>, 'previous'> {
  return { agent, revision: number, version, hash, mode: modeOf(recorded(state, agents, [agent])) };
}

/** Whether making this revision the active one waits for an approval. */
export function needsReview(state: RecordReader, revision: Revision): boolean {
  if (revision.state === 'active' || !awaitsReview(state, revision)) return false;
  const agent = findAgent(state, revision.agent);
  if (modeOf(agent) === 'dry-run') return isUnreleased(revision) && !agent.staging;
  return isUnreleased(revision) || !revision.wasLive;
}

/** What people must have agreed to before a draft or a candidate meets production runs. */
export function requireCleared(state: RecordReader, revision: Revision): void {
  if (needsReview(state, revision)) requireReviewed(state, revision, 'be activated');
  requireTried(state, revision);
  if (modeOf(findAgent(state, revision.agent)) === 'live')
    requireAcknowledged(state, revision, activeRevision(state, revision.agent));
}

export function requireStillActive(state: RecordReader, agent: string, { replaces, ifActive }: Expected): void {
  const { activeRevision: active } = findAgent(state, agent);
  const stale = [replaces, ifActive].find((named) => named !== undefined && named !== active);
  if (stale === undefined) return;
  throw new Refusal(
    'active-changed',
    `Revision ${active} is the active one, not ${stale}. Look at what changed before you replace it.`,
    { activeRevision: active },
  );
}
