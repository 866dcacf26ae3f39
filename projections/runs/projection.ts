import { waitsFold } from '#libs/domain/approvals/waiting';
import { toolUseFold } from '#libs/domain/calls/state';
import { isProduction, runFold, runs, stepBatches, waitingCounts } from '#libs/domain/runs/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const runList = listing(runs, {
  fixed: {
    agent: ({ agent }) => agent,
    source: ({ source }) => source,
    group: (run) => (isProduction(run) ? 'production' : run.source),
    case: (run) => run.case,
  },
  changing: { status: ({ status }) => status, revision: ({ pin }) => pin?.revision },
  growing: { tool: ({ tools = [] }) => tools },
  indexes: [['agent'], ['source'], ['status'], ['case'], ['agent', 'status'], ['agent', 'revision']],
});

/** Runs and their transcripts. */
export const runsView = foldedProjection({
  name: 'runs',
  version: 2,
  folds: [runFold, waitsFold, toolUseFold],
  tables: [stepBatches, waitingCounts],
  listings: [runList],
});
