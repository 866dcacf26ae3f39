import type { WiringPreview } from '#libs/api/routes/wiring';
import { LIMITS } from '#libs/configuration/limits';
import { findQueue } from '#libs/domain/queues/state';
import { orphanedBy, revivableUnder } from '#libs/domain/releases/orphaned-triggers';
import type { Revision } from '#libs/domain/revisions/state';
import { caseTriggerOf } from '#libs/domain/scheduling/trigger-state';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { scheduleList, triggerList } from '#projections/scheduling/projection';

/** What making a revision the active one would mean for ticks, cases and triggers. */
export function previewWiring(views: Snapshot, revision: Revision): WiringPreview {
  const own = { where: { agent: revision.agent }, limit: LIMITS.pageItems };
  const trigger = caseTriggerOf(views, revision.agent);
  const [orphan, revivable] = [orphanedBy(views, revision), revivableUnder(views, revision)];
  const cases = trigger && !trigger.disabled && !orphan ? findQueue(views, trigger.intake.queue).cases : undefined;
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
