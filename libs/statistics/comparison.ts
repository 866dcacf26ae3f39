import { z } from 'zod';
import { comparableMeasures, Counts, ERROR_RATE, Measure, rateOf, type CountsByMeasure } from './counts.js';
import { fisherPValue } from './fisher.js';
import { wilsonInterval } from './interval.js';

/** With fewer trials on a side, finding no difference says too little to be called that. */
export const FEWEST_TRIALS = 10;

/** In order of precedence: a comparison has the first verdict that any of its measures has. */
export const ComparisonVerdict = z.enum(['worse', 'better', 'no-clear-difference', 'insufficient-data']);
export type ComparisonVerdict = z.infer<typeof ComparisonVerdict>;

export const Side = Counts.extend({
  rate: z.number().nullable(),
  interval: z.tuple([z.number(), z.number()]).describe('The 95% Wilson interval of the rate.'),
});

export const Comparison = z.object({
  verdict: ComparisonVerdict,
  measures: z.array(
    z.object({
      measure: Measure,
      verdict: ComparisonVerdict,
      baseline: Side,
      candidate: Side,
      adjustedPValue: z.number().nullable().describe('Allows for the other measures. At most 0.05 is clear.'),
    }),
  ),
});
export type Comparison = z.infer<typeof Comparison>;

export function sideOf(counts: Counts): z.infer<typeof Side> {
  const { trials, hits } = counts;
  return { trials, hits, rate: trials === 0 ? null : rateOf(counts), interval: wilsonInterval(counts) };
}

function verdictOf(baseline: Counts, candidate: Counts, adjustedPValue: number | null): ComparisonVerdict {
  if (adjustedPValue !== null && adjustedPValue <= ERROR_RATE) {
    return rateOf(candidate) > rateOf(baseline) ? 'worse' : 'better';
  }
  return Math.min(baseline.trials, candidate.trials) < FEWEST_TRIALS ? 'insufficient-data' : 'no-clear-difference';
}

/** How the candidate stands to the baseline, at one look. To look again and again, use the guard's test. */
export function compareRevisions(baseline: CountsByMeasure, candidate: CountsByMeasure): Comparison {
  const comparable = comparableMeasures(baseline, candidate);
  const measures = Measure.options.map((measure) => {
    // Bonferroni's correction holds however the measures depend on each other, and they do.
    const adjustedPValue = comparable.includes(measure)
      ? Math.min(1, comparable.length * fisherPValue(baseline[measure], candidate[measure]))
      : null;
    return {
      measure,
      verdict: verdictOf(baseline[measure], candidate[measure], adjustedPValue),
      baseline: sideOf(baseline[measure]),
      candidate: sideOf(candidate[measure]),
      adjustedPValue,
    };
  });
  const verdict = ComparisonVerdict.options.find((each) => measures.some((measure) => measure.verdict === each))!;
  return { verdict, measures };
}
