import type * as api from '#libs/api/routes/evaluations';
import { inReach, sees } from '#libs/domain/access/caller';
import type { Mode } from '#libs/domain/agents/settings';
import { findAgent } from '#libs/domain/agents/state';
import { evaluations } from '#libs/domain/evaluations/state';
import { countsOfCriterion } from '#libs/domain/evaluations/totals';
import type { RecordReader } from '#libs/domain/kernel/state';
import { activeRevision, findRevision, findVersion, type Revision } from '#libs/domain/revisions/state';
import { listPage } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { agentList, revisionsOfAgent, revisionsView } from '#projections/revisions/projection';
import { runsView } from '#projections/runs/projection';
import { requireOrdered, type Window } from '#projections/timeline/window';
import { comparisonQuery } from './comparison.js';
import { figuresOf, presentFigures } from './present-figures.js';
import { presentCriteria, presentDerivation, presentRunEvaluation } from './present-run.js';
import { evaluationsView } from './projection.js';
import { seriesQuery } from './series.js';
import { tallyWithin } from './windows.js';

function figuresWithin(state: RecordReader, revision: Revision, window: Window & { mode?: Mode }): api.RevisionFigures {
  return presentFigures(state, revision, tallyWithin(state, revision.agent, revision.number, window));
}

export const figureQueries = [
  ...queriesOn([revisionsView, evaluationsView], {
    getEvaluations({ views }, { agent, revision: number, ...window }) {
      requireOrdered(window);
      const revision = findRevision(views, agent, number);
      const tally = tallyWithin(views, agent, number, window);
      const criteria = presentCriteria(findVersion(views, revision)).map((criterion) => ({
        ...criterion,
        ...figuresOf(countsOfCriterion(tally, criterion.id)),
      }));
      return { ...presentFigures(views, revision, tally), criteria };
    },

    listEvaluations({ views }, { agent, ...rest }) {
      requireOrdered(rest);
      const where = { agent: findAgent(views, agent).name, state: ['candidate', 'active', 'inactive'] };
      return listPage(views, revisionsOfAgent, rest, { where }, (revision) => figuresWithin(views, revision, rest));
    },

    listActiveEvaluations({ views, caller }, input) {
      requireOrdered(input);
      return listPage(views, agentList, input, { where: { agent: inReach(caller, undefined) } }, ({ name }) =>
        figuresWithin(views, activeRevision(views, name), input),
      );
    },

    getDerivation: ({ views }, { agent, revision }) => presentDerivation(views, agent, revision),
  }),
  ...comparisonQuery,
  ...seriesQuery,
];

export const verdictQueries = [
  ...queriesOn([runsView, revisionsView, evaluationsView], {
    getRunEvaluation: ({ views, caller }, { run }) => presentRunEvaluation(views, caller, run),
  }),
  ...queriesOn([evaluationsView], {
    findRunsWithIssues: ({ views, caller }, { among }) => ({
      items: among.split(',').filter((run) => {
        const evaluation = views.get(evaluations, [run]);
        return !!evaluation?.missed?.length && sees(caller, evaluation.agent);
      }),
    }),
  }),
];
