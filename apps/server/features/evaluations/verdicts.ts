import { routes } from '#libs/api/routes';
import { sees } from '#libs/domain/access/caller';
import { evaluate, retryJudging } from '#libs/domain/evaluations/decisions';
import { evaluations } from '#libs/domain/evaluations/state';
import { presentRunEvaluation } from '#projections/evaluations/present-run';
import { evaluationsView } from '#projections/evaluations/projection';
import { revisionsView } from '#projections/revisions/projection';
import { runsView } from '#projections/runs/projection';
import { command, query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

@Handlers()
export class VerdictHandlers {
  readonly evaluateRun = command(routes.evaluateRun, {
    permission: 'evaluate',
    prepare: ({ keys }, { verdicts }) =>
      verdicts.map((verdict) => ({
        ...verdict,
        reasonHash: verdict.reason ? keys.digest('verdict', verdict.reason) : undefined,
      })),
    decide: (context, { run }, verdicts) => evaluate(context, run, verdicts),
    answer: ({ state }, { run }) => presentRunEvaluation(state, run),
  });

  readonly retryJudging = command(routes.retryJudging, {
    permission: 'evaluate',
    decide: (context, { run }) => retryJudging(context, run),
    answer: ({ state }, { run }) => presentRunEvaluation(state, run),
  });

  readonly findRunsWithIssues = query(routes.findRunsWithIssues, {
    permission: 'readRuns',
    views: [evaluationsView],
    answer: ({ views, caller }, { among }) => ({
      items: among.split(',').filter((run) => {
        const evaluation = views.get(evaluations, [run]);
        return !!evaluation?.missed?.length && sees(caller, evaluation.agent);
      }),
    }),
  });

  readonly getRunEvaluation = query(routes.getRunEvaluation, {
    permission: 'readRuns',
    views: [runsView, revisionsView, evaluationsView],
    answer: ({ views }, { run }) => presentRunEvaluation(views, run),
  });
}
