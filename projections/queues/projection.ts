import { cases, queueFold, queues } from '#libs/domain/queues/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const queueList = listing(queues, { fixed: { queue: ({ name }) => name }, indexes: [['queue']] });
export const caseList = listing(cases, {
  changing: { queue: ({ queue }) => queue, status: ({ status }) => status },
  indexes: [['queue'], ['queue', 'status']],
});

/** Queues and their cases. */
export const queuesView = foldedProjection({
  name: 'queues',
  version: 2,
  folds: [queueFold],
  listings: [queueList, caseList],
});
