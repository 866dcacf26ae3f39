import { criteriaFold, criteriaTables } from '#libs/domain/evaluations/fold';
import type { Fold } from '#libs/domain/kernel/fold';
import { table } from '#libs/domain/kernel/state';
import { trialFold } from '#libs/domain/trials/fold';
import { standingFold, standings } from '#libs/domain/trials/gate';
import {
  openTrials,
  sharedCriteria,
  trialExamples,
  trialPairs,
  trialProgress,
  trialRuns,
  trials,
} from '#libs/domain/trials/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const trialList = listing(trials, {
  fixed: {
    agent: ({ agent }) => agent,
    revision: ({ candidate }) => candidate.revision,
    hash: ({ candidate }) => candidate.hash,
  },
  indexes: [['agent'], ['agent', 'revision'], ['hash']],
});

export const examplesFromRun = listing(trialExamples, { fixed: { run: ({ run }) => run }, indexes: [['run']] });

/** Lost ones too, which an example's pairs no longer name. */
export const runsOfExample = table<[trial: string, example: number], string[]>('runs_of_example');

const exampleRunFold: Fold = {
  RunRequested(state, { data: { run, trial } }) {
    if (!trial) return;
    const earlier = state.get(runsOfExample, [trial.id, trial.example]) ?? [];
    state.put(runsOfExample, [trial.id, trial.example], [...earlier, run]);
  },
};

/** Trials, their examples, and how each side did. */
export const trialsView = foldedProjection({
  name: 'trials',
  version: 1,
  folds: [criteriaFold, trialFold, standingFold, exampleRunFold],
  tables: [
    ...criteriaTables,
    openTrials,
    sharedCriteria,
    trialPairs,
    trialProgress,
    trialRuns,
    standings,
    runsOfExample,
  ],
  listings: [trialList, examplesFromRun],
});
