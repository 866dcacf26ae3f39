import { z } from 'zod';

/** What is watched of a revision: failed runs, runs with any issue, and runs with an issue of each severity. */
export const Measure = z.enum(['failures', 'issues', 'critical', 'medium', 'low']);
export type Measure = z.infer<typeof Measure>;

export const Counts = z.object({
  trials: z.int().min(0).describe('The runs that count for this measure.'),
  hits: z.int().min(0).describe('Those of them that failed, or had the issue.'),
});
export type Counts = z.infer<typeof Counts>;

/** A revision's counts. A measure that does not apply, such as a severity that no criterion has, has no trials. */
export type CountsByMeasure = Record<Measure, Counts>;

/** The chance of a false finding that all measures share between them. */
export const ERROR_RATE = 0.05;

export function checkCounts({ trials, hits }: Counts): void {
  if (!Number.isSafeInteger(trials) || !Number.isSafeInteger(hits) || hits < 0 || hits > trials) {
    throw new RangeError(`Counts are whole numbers with 0 ≤ hits ≤ trials, but these are ${hits} of ${trials}.`);
  }
}

/** The measures that have trials on both sides. */
export function comparableMeasures(baseline: CountsByMeasure, candidate: CountsByMeasure): Measure[] {
  return Measure.options.filter((measure) => {
    checkCounts(baseline[measure]);
    checkCounts(candidate[measure]);
    return baseline[measure].trials > 0 && candidate[measure].trials > 0;
  });
}

export function rateOf({ trials, hits }: Counts): number {
  return hits / trials;
}
