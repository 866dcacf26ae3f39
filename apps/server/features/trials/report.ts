import { routes } from '#libs/api/routes';
import type { TrialReport, TriedExample } from '#libs/api/routes/trials';
import { pacer } from '#libs/clock/pacing';
import { toolNamer } from '#libs/configuration/tool-names';
import { measurementsOf } from '#libs/domain/evaluations/measurements';
import { evaluations } from '#libs/domain/evaluations/state';
import { add, type Tally } from '#libs/domain/evaluations/tally';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { recorded } from '#libs/domain/kernel/state';
import { type Version, versions } from '#libs/domain/revisions/state';
import { effectIn } from '#libs/domain/tools/catalog';
import { assessPairs, countResults } from '#libs/domain/trials/concluding';
import { type Pair, pairsOf, SIDES, trialExamples } from '#libs/domain/trials/state';
import { presentMeasurements } from '#projections/evaluations/present-measurements';
import { presentCriteria } from '#projections/evaluations/present-run';
import { evaluationsView } from '#projections/evaluations/projection';
import { revisionsView } from '#projections/revisions/projection';
import { runsView } from '#projections/runs/projection';
import { toolsView } from '#projections/tools/projection';
import { presentTrialSummary, trialInReach } from '#projections/trials/present';
import { presentExample } from '#projections/trials/present-example';
import { trialsView } from '#projections/trials/projection';
import { query, type QueryContext } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { ActionDiff } from './actions.js';
import { callsIn, type Traces, tracesOf } from './calls.js';

/** Few enough that their transcripts fit in memory, and enough that a store is not asked for each. */
const EXAMPLES_AT_ONCE = 50;

/** A run that was cut off did not get to make all its calls. */
function ranToTheEnd({ views }: QueryContext, pair: Pair | undefined): string[] {
  const runs = SIDES.flatMap((side) => {
    const attempt = pair?.[side];
    const outcome = attempt && attempt.outcome !== 'lost' && views.get(evaluations, [attempt.run])?.end?.outcome;
    return attempt && (outcome === 'completed' || outcome === 'failed') ? [attempt.run] : [];
  });
  return runs.length === SIDES.length ? runs : [];
}

async function reportOn(context: QueryContext, id: string): Promise<Sealable<TrialReport>> {
  const { views, caller, workspace } = context;
  const trial = trialInReach(views, caller, id);
  const [base, candidate] = SIDES.map((side) =>
    recorded(views, versions, [trial.agent, trial[side].revision, trial[side].version]),
  ) as [Version, Version];
  const pairs = pairsOf(views, trial);
  const assessment = assessPairs(pairs);
  const { findings, ...statistics } = assessment;
  const ofCandidate = presentCriteria(candidate);

  const examples: TriedExample[] = [];
  const actions = new ActionDiff((tool) => effectIn(views, tool));
  const toolOf = toolNamer([...base.manifest.tools, ...candidate.manifest.tools]);
  const sums: Tally[] = [{}, {}];
  const pace = pacer();
  for (let first = 0; first < trial.size; first += EXAMPLES_AT_ONCE) {
    await pace();
    const some = findings.slice(first, first + EXAMPLES_AT_ONCE).map((finding, at) => {
      const own = pairs[first + at]!;
      const runs = ranToTheEnd(context, own[0]);
      runs.forEach((run, side) => (sums[side] = add(sums[side]!, measurementsOf(recorded(views, evaluations, [run])))));
      const example = recorded(views, trialExamples, [id, first + at]);
      return {
        example: presentExample(example, own, finding, ofCandidate),
        traces: runs.map((run) => tracesOf(views, run)),
      };
    });
    for (const { example, traces } of await workspace.content.open<{ example: TriedExample; traces: Traces[] }[]>(
      some,
    )) {
      const [before, after] = traces.map((each) => callsIn(views, each, toolOf));
      if (before && after) actions.add(example.name, before, after);
      examples.push(example);
    }
  }

  return {
    ...presentTrialSummary(views, trial),
    ...statistics,
    counts: countResults(assessment),
    actions: actions.sorted(),
    unreadRuns: actions.unreadRuns,
    examples,
    removedCriteria: presentCriteria(base).filter((one) => !ofCandidate.some((other) => other.id === one.id)),
    measurements: { base: presentMeasurements(sums[0]!), candidate: presentMeasurements(sums[1]!) },
  };
}

@Handlers()
export class TrialReports {
  readonly getTrialReport = query(routes.getTrialReport, {
    permission: 'readAgents',
    views: [trialsView, revisionsView, runsView, evaluationsView, toolsView],
    answer: (context, { trial }) => reportOn(context, trial),
  });
}
