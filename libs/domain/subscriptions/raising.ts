// Which events are notices. A rebuild must raise just what was raised at first, or it would send old news: so what a
// notice means never changes, and something new gets a new name.
import { agents } from '../agents/state.js';
import { calls } from '../calls/state.js';
import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type State } from '../kernel/state.js';
import type { AlertChannel, NoticeType } from '../notices/events.js';
import { raise, takeOut } from '../notices/lanes.js';
import { alerts, type Facts } from '../notices/state.js';
import { covers, type Subscription, subscriptionsIn } from '../notices/subscriptions.js';
import { needsReview } from '../releases/activation.js';
import { activeRevision, findRevision } from '../revisions/state.js';
import { isProduction, runs } from '../runs/state.js';

/** The time keeps it apart from the notice that had this position before a backup was restored. */
function idOf({ id }: Subscription, { position, time }: Pick<Event, 'position' | 'time'>): string {
  return `${id}_${position}_${Date.parse(time).toString(36)}`;
}

function channelOf({ email }: Subscription): AlertChannel {
  return email ? 'email' : 'endpoint';
}

function tell(state: State, event: Event & { data: { agent: string } }, notice: NoticeType, facts?: Facts): void {
  const { agent, run } = event.data as { agent: string; run?: string };
  for (const each of subscriptionsIn(state)) {
    if (!each.notices.includes(notice) || !covers(state, each, agent)) continue;
    const to = { subscription: each.id, channel: channelOf(each) };
    raise(state, event, { id: idOf(each, event), notice, agent, run, facts, ...to });
  }
}

function switched(state: State, event: Event<'RevisionActivated' | 'RevisionRolledBack'>): void {
  const { revision, previous, mode } = event.data;
  const notice = event.type === 'RevisionActivated' ? 'revision.activated' : 'revision.rolled-back';
  tell(state, event, notice, { revision, previous, mode, by: event.actor });
}

/** A fork that changes nothing waits for nobody, and nor does an agent's first revision. */
function drafted(state: State, event: Event<'RevisionSaved' | 'DraftForked'>): void {
  const { agent, revision, hash } = event.data;
  if (subscriptionsIn(state).length === 0 || !state.get(agents, [agent])?.activeRevision) return;
  const draft = findRevision(state, agent, revision);
  if (needsReview(state, draft) && hash !== activeRevision(state, agent).hash)
    tell(state, event, 'review.requested', { revision, version: draft.version, by: event.actor });
}

function ended(state: State, event: Event<'RunFinished' | 'RunReported'>): void {
  const { run, outcome } = event.data;
  if (outcome === 'failed' && isProduction(recorded(state, runs, [run]))) tell(state, event, 'run.failed');
}

export const noticeFold: Fold<'TestNoticeRequested', State> = {
  RevisionActivated: switched,
  RevisionRolledBack: switched,
  RevisionSaved: drafted,
  DraftForked: drafted,
  RunFinished: ended,
  RunReported: ended,
  /** The save just before it is approved after all. */
  StagingCopyDeployed(state, event) {
    for (const each of subscriptionsIn(state)) {
      const id = idOf(each, { ...event, position: event.position - 1 });
      if (state.get(alerts, [id])?.notice !== 'review.requested') continue;
      takeOut(state, id, event);
      state.delete(alerts, [id]);
    }
  },
  RolloutEnded(state, event) {
    const { rollout, revision, ending } = event.data;
    const notice = ending === 'completed' ? 'rollout.completed' : 'rollout.stopped';
    tell(state, event, notice, { rollout, revision, ending, by: event.actor });
  },
  GuardEnded(state, event) {
    const { revision, ending } = event.data;
    if (ending === 'rollback-refused') tell(state, event, 'guard.refused', { revision });
  },
  ApprovalRequested(state, event) {
    const { approval, revision, tool } = event.data;
    tell(state, event, 'approval.waiting', { approval, revision, tool });
  },
  ToolCallFinished(state, event) {
    if (event.data.outcome !== 'unknown') return;
    const { id: call, revision, tool } = recorded(state, calls, [event.data.call]);
    tell(state, event, 'write.unknown', { call, revision, tool });
  },
  TriggerDisabled(state, event) {
    const { trigger, reason, queue = null, revision = null } = event.data;
    tell(state, event, 'trigger.disabled', { trigger, reason, queue, revision, by: event.actor });
  },
  TestNoticeRequested(state, event) {
    const { alert: id, subscription } = event.data;
    const channel = channelOf(subscriptionsIn(state).find((each) => each.id === subscription)!);
    raise(state, event, { id, notice: 'test', facts: { by: event.actor }, subscription, channel });
  },
};
