import type { ReleasePreview, WiringPreview } from '#libs/api/routes/wiring';
import { LIMITS } from '#libs/configuration/limits';
import type { Configuration } from '#libs/configuration/schema';
import { findAgent, modeOf } from '#libs/domain/agents/state';
import { findQueue } from '#libs/domain/queues/state';
import { unacknowledgedBeyond } from '#libs/domain/releases/acknowledgment';
import { needsReview } from '#libs/domain/releases/activation';
import { orphanedBy, orphanedUnless, revivableUnder } from '#libs/domain/releases/orphaned-triggers';
import { activeRevision, type Revision } from '#libs/domain/revisions/state';
import { takingTrigger } from '#libs/domain/scheduling/claiming';
import { caseTriggerOf } from '#libs/domain/scheduling/trigger-state';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { scheduleList, triggerList } from '#projections/scheduling/projection';

/** What making a revision the active one would mean for ticks, cases and triggers. */
export function previewWiring(views: Snapshot, revision: Revision): WiringPreview {
  const own = { where: { agent: revision.agent }, limit: LIMITS.pageItems };
  const trigger = caseTriggerOf(views, revision.agent);
  const [orphan, revivable] = [orphanedBy(views, revision), revivableUnder(views, revision)];
  const cases =
    trigger && takingTrigger(views, revision.agent) && !orphan
      ? findQueue(views, trigger.intake.queue).cases
      : undefined;
  return {
    nextTicks: views
      .list(scheduleList, own)
      .flatMap(({ record: { id, next } }) => (next ? [{ schedule: id, time: next }] : []))
      .sort((left, right) => left.time.localeCompare(right.time)),
    waitingCases: cases ? cases.pending + cases.postponed : 0,
    triggersDisabled: orphan ? [orphan.id] : [],
    triggersStayingOff: views.list(triggerList, own).flatMap(({ record }) => (record.disabled ? [record.id] : [])),
    triggersToEnable: revivable ? [revivable.id] : [],
  };
}

/** What releasing a configuration would mean, where it is no revision of that agent yet. */
export function previewRelease(
  views: Snapshot,
  agent: string,
  { tools = [], queues = [] }: Pick<Configuration, 'tools' | 'queues'>,
  { approval, savedBy = [] }: Partial<Revision> = {},
): ReleasePreview {
  const [mode, active] = [modeOf(findAgent(views, agent)), activeRevision(views, agent)];
  return {
    mode,
    unacknowledged: mode === 'live' ? unacknowledgedBeyond(views, agent, tools, active) : [],
    orphanedQueue: orphanedUnless(views, agent, queues)?.intake.queue ?? null,
    reviewRequired: needsReview(views, { ...active, state: 'draft', approval, savedBy }),
  };
}
