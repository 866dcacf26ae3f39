import { alertFold, alertRecipients, alerts } from '#libs/domain/notices/state';
import { lastAttemptFold, lastAttempts, subscriptionFold, subscriptions } from '#libs/domain/notices/subscriptions';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const alertList = listing(alerts, {
  fixed: { agent: ({ agent }) => agent },
  changing: { status: ({ status }) => status },
  indexes: [['agent'], ['agent', 'status']],
});

/** Subscriptions, and each agent's own failure alerts. */
export const noticesView = foldedProjection({
  name: 'notices',
  version: 3,
  folds: [alertFold, subscriptionFold, lastAttemptFold],
  tables: [alertRecipients, subscriptions, lastAttempts],
  listings: [alertList],
});
