import type * as api from '#libs/api/routes/notices';
import { type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { type Attempt, lastAttempts, reachOf, type Subscription } from '#libs/domain/notices/subscriptions';
import { subscriptionsSeenBy } from '#libs/domain/subscriptions/decisions';
import { pageOfAll } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { accessView } from '#projections/access/projection';
import { noticesView } from './projection.js';

function presentAttempt(attempt: Attempt | undefined): api.Subscription['lastAttempt'] {
  return attempt ? { ...attempt, failure: attempt.failure ?? null } : null;
}

export function presentSubscription(state: RecordReader, subscription: Subscription): SealableFields<api.Subscription> {
  const { id, notices, agents = null, email, endpoint = null, createdBy, createdAt } = subscription;
  const { ofAny, ofTest } = state.get(lastAttempts, [id]) ?? {};
  return {
    id,
    notices,
    agents,
    covers: reachOf(state, subscription) ?? null,
    email: sealed<string>(email?.address),
    endpoint,
    createdBy,
    createdAt,
    lastAttempt: presentAttempt(ofAny),
    lastTest: presentAttempt(ofTest),
  };
}

export const subscriptionQueries = queriesOn([accessView, noticesView], {
  listSubscriptions: ({ views, caller }, paging) =>
    pageOfAll(
      subscriptionsSeenBy(views, caller).map((subscription) => presentSubscription(views, subscription)),
      paging,
    ),
});
