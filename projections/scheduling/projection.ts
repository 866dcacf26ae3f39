import { alertFold, alertRecipients, alerts } from '#libs/domain/notices/state';
import { scheduleFold, schedules } from '#libs/domain/scheduling/schedule-state';
import { caseTriggerIds, takers, triggerFold, triggers } from '#libs/domain/scheduling/trigger-state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const scheduleList = listing(schedules, { fixed: { agent: ({ agent }) => agent }, indexes: [['agent']] });
export const triggerList = listing(triggers, {
  fixed: { agent: ({ agent }) => agent },
  changing: { disabled: ({ disabled }) => disabled?.reason },
  indexes: [['agent'], ['disabled'], ['agent', 'disabled']],
});
export const alertList = listing(alerts, {
  fixed: { agent: ({ agent }) => agent },
  changing: { status: ({ status }) => status },
  indexes: [['agent'], ['agent', 'status']],
});

/** Schedules, triggers and failure alerts. */
export const wiringView = foldedProjection({
  name: 'wiring',
  version: 3,
  folds: [scheduleFold, triggerFold, alertFold],
  tables: [caseTriggerIds, takers, alertRecipients],
  listings: [scheduleList, triggerList, alertList],
});
