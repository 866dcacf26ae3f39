import { isRealWrite } from '#libs/domain/calls/state';
import type { Fold } from '#libs/domain/kernel/fold';
import { table } from '#libs/domain/kernel/state';
import { cases, queueFold, queues } from '#libs/domain/queues/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const queueList = listing(queues, {
  fixed: { queue: ({ name }) => name },
  changing: { holding: ({ cases: { held } }) => (held > 0 ? 1 : undefined) },
  indexes: [['queue'], ['holding']],
});
export const caseList = listing(cases, {
  changing: {
    queue: ({ queue }) => queue,
    status: ({ status }) => status,
    handledBy: ({ status, last }) =>
      last?.revision && ['completed', 'failed', 'held'].includes(status) ? `${last.agent} ${last.revision}` : undefined,
  },
  indexes: [['queue'], ['queue', 'status'], ['handledBy']],
});

const caseOfRun = table<[run: string], string>('case_of_run');
const caseWrites = table<[call: string], { call: string; case: string }>('case_writes');
export const writesOfCase = listing(caseWrites, { fixed: { case: (write) => write.case }, indexes: [['case']] });

const caseWriteFold: Fold = {
  RunRequested(state, { data }) {
    if (data.case !== undefined) state.put(caseOfRun, [data.run], data.case);
  },
  ToolCalled(state, { data }) {
    const id = isRealWrite(data) && state.get(caseOfRun, [data.run]);
    if (id) state.put(caseWrites, [data.call], { call: data.call, case: id });
  },
};

/** Queues, their cases, and the real writes that those made. */
export const queuesView = foldedProjection({
  name: 'queues',
  version: 5,
  folds: [queueFold, caseWriteFold],
  tables: [caseOfRun],
  listings: [queueList, caseList, writesOfCase],
});
