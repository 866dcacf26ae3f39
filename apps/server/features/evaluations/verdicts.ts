import { routes } from '#libs/api/routes';
import { evaluate, retryJudging } from '#libs/domain/evaluations/decisions';
import { score } from '#libs/domain/evaluations/scores';
import { evaluations } from '#libs/domain/evaluations/state';
import { recorded } from '#libs/domain/kernel/state';
import { presentRunEvaluation, presentScore } from '#projections/evaluations/present-run';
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

  readonly scoreRun = command(routes.scoreRun, {
    permission: ['evaluate', 'claim'],
    decide(context, { run, name, value, comment }) {
      const commented = comment ? { comment, commentHash: context.keys.digest('verdict', comment) } : {};
      return score(context, run, { name, value, ...commented });
    },
    answer: ({ state }, { run, name }) =>
      presentScore(recorded(state, evaluations, [run]).scores!.find((each) => each.name === name)!),
  });

  readonly retryJudging = command(routes.retryJudging, {
    permission: 'evaluate',
    decide: (context, { run }) => retryJudging(context, run),
    answer: ({ state, caller }, { run }) => presentRunEvaluation(state, caller, run),
  });
}
