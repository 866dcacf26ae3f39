import { alertFold, alertOutbox, alertRecipients, alerts } from '#libs/domain/notices/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const alertList = listing(alerts, {
  fixed: { agent: ({ agent }) => agent },
  changing: { status: ({ status }) => status },
  indexes: [['agent'], ['agent', 'status']],
});

/** Failure alerts, and who gets them. */
export const noticesView = foldedProjection({
  name: 'notices',
  version: 3,
  folds: [alertFold],
  tables: [alertRecipients, alertOutbox],
  listings: [alertList],
});
