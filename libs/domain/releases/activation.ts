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
import { findRevision, type Revision, revisions } from '../revisions/state.js';
import { lastKnownGood, requireNoRecentRollback } from './known-good.js';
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

/** Checks nothing: that is for `release`. */
export function* switchToDraft({ state, seal }: Context, draft: Revision, activation: Activation): Decision {
  const previous = recorded(state, agents, [draft.agent]).activeRevision || null;
  yield {
    type: 'RevisionActivated',
    data: { ...switchTo(state, draft), previous, via: activation.via, import: activation.import },
    seals: { note: seal(activation.note) },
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

/** Returns the revision that is then active. */
export function* rollBack(
  context: Context,
  agent: string,
  { to, replaces, ifActive, reason, evidence }: Rollback,
): Decision<number> {
  const { state } = context;
  if (to === undefined && replaces === undefined) requireNoRecentRollback(state, agent, context.now);
  requireStillActive(state, agent, { replaces, ifActive });
  const target = to === undefined ? lastKnownGood(state, agent) : findRevision(state, agent, to);
  if (target.state === 'active') return target.number;
  if (target.state === 'draft') {
    throw new Refusal(
      'never-active',
      `Revision ${target.number} is a draft, so there is no going back to it. Activate it instead.`,
    );
  }
  requireIntact(state, target, 'be activated');
  if (needsReview(state, target)) requireReviewed(state, target, 'be live for the first time');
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
  if (modeOf(agent) === 'dry-run') return revision.state === 'draft' && !agent.staging;
  return revision.state === 'draft' || !revision.wasLive;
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
