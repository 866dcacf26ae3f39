// What the guard's test and a rollout's have in common.
import { z } from 'zod';
import { Counts, ERROR_RATE, Measure, rateOf } from './counts.js';

/** The rises that a test listens for, as factors on the odds of a hit, with equal weight. */
export const ODDS_RATIOS = [1.5, 2, 3, 5, 10];

/** Each measure gets an equal share of the error, with or without data: one may get its first trial at any time. */
const LOG10_THRESHOLD = Math.log10(Measure.options.length / ERROR_RATE);

export const Evidence = z.object({
  measure: Measure,
  baseline: Counts,
  candidate: Counts,
  log10Ratio: z
    .number()
    .describe('How much likelier the counts are after a rise than with no change, as a power of 10.'),
  log10Threshold: z.number().describe('The ratio at which Revline acts, as a power of 10.'),
});
export type Evidence = z.infer<typeof Evidence>;

/** The evidence is that of the measure which speaks most for a rise. Only `rise` calls for action. */
export type Look =
  | { verdict: 'insufficient-data' }
  | { verdict: 'no-clear-rise'; evidence: Evidence }
  | { verdict: 'rise'; evidence: Evidence };

/** The mean of numbers that are given as their ln, as a power of 10. They underflow, so it is taken relative to the largest. */
export function log10Mean(logs: number[]): number {
  const largest = Math.max(...logs);
  const mean = logs.reduce((sum, each) => sum + Math.exp(each - largest), 0) / logs.length;
  return (largest + Math.log(mean)) / Math.LN10;
}

export function strongestOf(measures: Omit<Evidence, 'log10Threshold'>[]): Look {
  if (measures.length === 0) return { verdict: 'insufficient-data' };
  const { measure, baseline, candidate, log10Ratio } = measures.reduce((most, each) =>
    each.log10Ratio > most.log10Ratio ? each : most,
  );
  const evidence = {
    measure,
    // Copied, since the evidence goes on record while the caller counts on.
    baseline: { trials: baseline.trials, hits: baseline.hits },
    candidate: { trials: candidate.trials, hits: candidate.hits },
    log10Ratio,
    log10Threshold: LOG10_THRESHOLD,
  };
  return { verdict: log10Ratio >= LOG10_THRESHOLD ? 'rise' : 'no-clear-rise', evidence };
}

export const SUBJECTS: Record<Measure, string> = {
  failures: 'Failed runs',
  issues: 'Runs with issues',
  critical: 'Runs with critical issues',
  medium: 'Runs with medium-severity issues',
  low: 'Runs with low-severity issues',
};

export function describeCounts(counts: Counts): string {
  return `${counts.hits} of ${counts.trials} (${Number((100 * rateOf(counts)).toPrecision(3))}%)`;
}
