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

/** Schedules and triggers. */
export const schedulingView = foldedProjection({
  name: 'scheduling',
  version: 2,
  folds: [scheduleFold, triggerFold],
  tables: [caseTriggerIds, takers],
  listings: [scheduleList, triggerList],
});
