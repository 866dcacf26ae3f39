import { routes } from '#libs/api/routes';
import { evaluate, retryJudging } from '#libs/domain/evaluations/decisions';
import { presentRunEvaluation } from '#projections/evaluations/present-run';
import { figureQueries, verdictQueries } from '#projections/evaluations/queries';
import { command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

@Handlers()
export class VerdictHandlers {
  readonly figureQueries = serve('readAgents', figureQueries);
  readonly verdictQueries = serve('readRuns', verdictQueries);

  readonly evaluateRun = command(routes.evaluateRun, {
    permission: 'evaluate',
    prepare: ({ keys }, { verdicts }) =>
      verdicts.map((verdict) => ({
        ...verdict,
        reasonHash: verdict.reason ? keys.digest('verdict', verdict.reason) : undefined,
      })),
    decide: (context, { run }, verdicts) => evaluate(context, run, verdicts),
    answer: ({ state, caller }, { run }) => presentRunEvaluation(state, caller, run),
  });

  readonly retryJudging = command(routes.retryJudging, {
    permission: 'evaluate',
    decide: (context, { run }) => retryJudging(context, run),
    answer: ({ state, caller }, { run }) => presentRunEvaluation(state, caller, run),
  });
}
