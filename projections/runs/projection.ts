import { toolUseFold } from '#libs/domain/calls/state';
import { waitsFold } from '#libs/domain/runs/approval-waits';
import { RunSource, RunStatus } from '#libs/domain/runs/events';
import { runFold, runs, stepBatches, waitingCounts } from '#libs/domain/runs/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const runList = listing(runs, {
  fixed: {
    agent: ({ agent }) => agent,
    source: ({ source }) => source,
    case: (run) => run.case,
  },
  changing: { status: ({ status }) => status, revision: ({ pin }) => pin?.revision },
  growing: { tool: ({ tools = [] }) => tools },
  options: { status: RunStatus.options, source: RunSource.options },
  indexes: [
    ['status', 'source'],
    ['agent', 'status', 'source'],
    ['revision', 'status', 'source'],
    ['agent', 'revision', 'status', 'source'],
    ['case'],
  ],
});

/** Runs and their transcripts. */
export const runsView = foldedProjection({
  name: 'runs',
  version: 3,
  folds: [runFold, waitsFold, toolUseFold],
  tables: [stepBatches, waitingCounts],
  listings: [runList],
});
