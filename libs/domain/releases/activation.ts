import type { Candidate } from '#libs/configuration/candidate';
import type { Note } from '#libs/configuration/note';
import { agents, findAgent, modeOf } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import { requireFreeName } from '../kernel/names.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { difference } from '../revisions/difference.js';
import { appendVersion, openDraft } from '../revisions/drafts.js';
import { requireIntact } from '../revisions/intact.js';
import { awaitsReview, requireReviewed } from '../revisions/review.js';
import { activeRevision, findRevision, isOutdated, type Revision, revisions } from '../revisions/state.js';
import { requireAcknowledged } from './acknowledgment.js';
import { lastKnownGood, requireNoRecentRollback } from './known-good.js';
import { disableOrphanedTrigger } from './orphaned-triggers.js';

export interface Activation extends Pick<DataOf<'RevisionActivated'>, 'via' | 'import'> {
  note: Note;
  replaces?: number;
  /** Recorded if the revision turns out to be an inactive one. */
  reason?: string;
}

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

export function* activate(context: Context, agent: string, number: number, activation: Activation): Decision {
  const { state } = context;
  const { replaces, reason } = activation;
  if (findRevision(state, agent, number).state !== 'draft') {
    yield* rollBack(context, agent, { to: number, replaces, reason });
    return;
  }
  requireStillActive(state, agent, replaces);
  const draft = openDraft(state, agent, number);
  requireIntact(state, draft, 'be activated');
  if (replaces === undefined && isOutdated(state, draft)) throw outdated(state, draft);
  if (needsReview(state, draft)) requireReviewed(state, draft, 'be activated');
  if (modeOf(findAgent(state, agent)) === 'live') requireAcknowledged(state, draft, activeRevision(state, agent));
  yield* switchToDraft(context, draft, activation);
}

export function* switchToDraft({ state, seal }: Context, draft: Revision, activation: Activation): Decision {
  const previous = recorded(state, agents, [draft.agent]).activeRevision || null;
  yield {
    type: 'RevisionActivated',
    data: { ...switchTo(state, draft), previous, via: activation.via, import: activation.import },
    seals: { note: seal(activation.note) },
  };
  yield* disableOrphanedTrigger(state, draft);
}

export interface Rollback extends Pick<DataOf<'RevisionRolledBack'>, 'evidence'> {
  to?: number;
  replaces?: number;
  /** Checked as `replaces` is, but it does not say that a second rollback is meant. */
  ifActive?: number;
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
  requireStillActive(state, agent, replaces);
  requireStillActive(state, agent, ifActive);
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

export function requireStillActive(state: RecordReader, agent: string, replaces: number | undefined): void {
  const { activeRevision: active } = findAgent(state, agent);
  if (replaces === undefined || replaces === active) return;
  throw new Refusal(
    'active-changed',
    `Revision ${active} is the active one, not ${replaces}. Look at what changed before you replace it.`,
    {
      activeRevision: active,
    },
  );
}

function outdated(state: RecordReader, draft: Revision): Refusal {
  const active = activeRevision(state, draft.agent);
  const base = recorded(state, revisions, [draft.agent, draft.base ?? active.number]);
  return new Refusal(
    'draft-outdated',
    `Draft ${draft.number} was forked while revision ${base.number} was active, and ${active.activation?.by} has made revision ${active.number} active since. Activating the draft would undo that change. If you mean to, say that it replaces revision ${active.number}.`,
    { activeRevision: active.number, ...difference(base, active) },
  );
}

export function* promote({ state }: Context, agent: string): Decision {
  if (modeOf(findAgent(state, agent)) === 'live') return;
  const revision = activeRevision(state, agent);
  requireReviewed(state, revision, 'go live');
  requireAcknowledged(state, revision);
  yield { type: 'AgentPromoted', data: { agent, revision: revision.number } };
}
