import type { Measurements } from '#libs/api/routes/evaluations';
import { pacer } from '#libs/clock/pacing';
import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Mode } from '#libs/domain/agents/settings';
import { type Evaluation, totals } from '#libs/domain/evaluations/state';
import { add, issueTally, subtract, type Tally } from '#libs/domain/evaluations/tally';
import {
  commonCriteria,
  criteriaOfRevision,
  isTalliedOn,
  measuresOf,
  measuresOn,
  recountedOn,
} from '#libs/domain/evaluations/totals';
import { Refusal } from '#libs/domain/kernel/refusal';
import { recorded } from '#libs/domain/kernel/state';
import { activeRevision, findRevision, type Revision } from '#libs/domain/revisions/state';
import { queriesOn, type ViewContext } from '#libs/projection-runner/query';
import { compareRevisions, type Comparison } from '#libs/statistics/comparison';
import type { CountsByMeasure } from '#libs/statistics/counts';
import { revisionsView } from '#projections/revisions/projection';
import { requireOrdered, type Window } from '#projections/timeline/window';
import { presentMeasurements } from './present-measurements.js';
import { evaluationsView } from './projection.js';
import { runsWithin, tallyWithin } from './windows.js';

type Selection = Window & { mode: Mode };

async function tallyOf(runs: Iterable<Evaluation>, criteria: ManifestCriterion[]): Promise<Tally> {
  const pace = pacer();
  let tally: Tally = {};
  for (const { end, missed } of runs) {
    tally = add(tally, { runs: 1, failed: Number(end?.outcome === 'failed'), ...issueTally(missed, criteria) });
    await pace();
  }
  return tally;
}

/**
 * A window's sums do not say which criteria a run missed together, so to count on fewer takes the runs themselves:
 * those in the window, or those outside it if they are fewer.
 */
async function recount(
  { views }: ViewContext,
  { agent, number }: Revision,
  criteria: ManifestCriterion[],
  { since, until, mode }: Selection,
  inWindow: number,
): Promise<Tally> {
  const sums = recorded(views, totals, [agent, number, mode]);
  const between = (from: number, to: number): Promise<Tally> => tallyOf(runsWithin(views, sums, from, to), criteria);
  const [first, last] = [Date.parse(sums.first), Date.parse(sums.last)];
  const [from, to] = [since ? Date.parse(since) : first, until ? Date.parse(until) : last];
  if (2 * inWindow <= sums.tally.runs!) return between(from, to);
  return subtract(recountedOn(views, sums, criteria), add(await between(first, from - 1), await between(to + 1, last)));
}

async function measuresWithin(
  context: ViewContext,
  revision: Revision,
  common: ManifestCriterion[],
  window: Selection,
): Promise<CountsByMeasure> {
  const { views } = context;
  if ((window.since ?? window.until) === undefined) return measuresOn(views, revision, window.mode, common);
  const summed = tallyWithin(views, revision.agent, revision.number, window);
  if (!summed.runs || isTalliedOn(views, revision, common)) return measuresOf(summed, common);
  return measuresOf(await recount(context, revision, common, window, summed.runs), common);
}

/** What a comparison rests on, from the most to the least: a verdict, runs on both sides, the candidate's, the base's. */
function weightOf({ verdict, measures }: Comparison): number {
  const sides = measures.map(({ baseline, candidate }) => 2 * Math.sign(candidate.trials) + Math.sign(baseline.trials));
  return verdict === 'insufficient-data' ? Math.max(...sides) : 4;
}

export const comparisonQuery = queriesOn([revisionsView, evaluationsView], {
  async compareRevisions(context, { agent, since, until, mode: wanted, ...named }) {
    const { views } = context;
    requireOrdered({ since, until });
    const candidate = named.candidate ? findRevision(views, agent, named.candidate) : activeRevision(views, agent);
    const baseNumber = named.base ?? candidate.firstReplaced;
    if (baseNumber === undefined)
      throw new Refusal(
        'invalid',
        `Revision ${candidate.number} has replaced no other. Name the base to compare it with.`,
      );
    const base = findRevision(views, agent, baseNumber);
    const common = commonCriteria(criteriaOfRevision(views, base), criteriaOfRevision(views, candidate));
    const compareIn = async (mode: Mode): Promise<Comparison & { mode: Mode }> => {
      const measure = (revision: Revision): Promise<CountsByMeasure> =>
        measuresWithin(context, revision, common, { since, until, mode });
      return { mode, ...compareRevisions(await measure(base), await measure(candidate)) };
    };
    let comparison = await compareIn(wanted ?? 'live');
    if (!wanted && comparison.verdict === 'insufficient-data') {
      const dry = await compareIn('dry-run');
      if (weightOf(dry) > weightOf(comparison)) comparison = dry;
    }
    const measured = ({ number }: Revision): Measurements =>
      presentMeasurements(tallyWithin(views, agent, number, { since, until, mode: comparison.mode }));
    return {
      base: base.number,
      candidate: candidate.number,
      commonCriteria: common.map(({ id }) => id),
      severities: Object.fromEntries(common.map(({ id, severity }) => [id, severity])),
      ...comparison,
      measurements: { base: measured(base), candidate: measured(candidate) },
    };
  },
});
