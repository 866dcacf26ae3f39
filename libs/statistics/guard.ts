import { z } from 'zod';
import { comparableMeasures, Counts, ERROR_RATE, Measure, rateOf, type CountsByMeasure } from './counts.js';
import { logBeta } from './log-beta.js';

/** The rises that the test listens for, as factors on the odds of a hit, with equal weight. */
const ODDS_RATIOS = [1.5, 2, 3, 5, 10];

/** Each measure gets an equal share of the error, with or without data: one may get its first trial at any time. */
const LOG10_THRESHOLD = Math.log10(Measure.options.length / ERROR_RATE);

export const GuardEvidence = z.object({
  measure: Measure,
  baseline: Counts,
  candidate: Counts,
  log10Ratio: z
    .number()
    .describe('How much likelier the counts are after a rise than with no change, as a power of 10.'),
  log10Threshold: z.number().describe('The ratio at which the guard acts, as a power of 10.'),
});
export type GuardEvidence = z.infer<typeof GuardEvidence>;

/** The evidence is that of the measure which speaks most for a rise. Only `rise` calls for a rollback. */
export type GuardLook =
  | { verdict: 'insufficient-data' }
  | { verdict: 'no-clear-rise'; evidence: GuardEvidence }
  | { verdict: 'rise'; evidence: GuardEvidence };

/** ln of the chance of one sequence with these counts, when its rate is drawn from Beta(a, b). */
function logChance({ trials, hits }: Counts, a: number, b: number): number {
  return logBeta(a + hits, b + trials - hits) - logBeta(a, b);
}

/** With no change this ratio is a martingale, so looking at it after every run costs nothing (docs/statistics.md). */
function log10RatioOf(baseline: Counts, candidate: Counts): number {
  // What the baseline says of the rate, from Jeffreys' prior.
  const a = baseline.hits + 0.5;
  const b = baseline.trials - baseline.hits + 0.5;
  const afterRises = ODDS_RATIOS.map((ratio) => {
    // Multiplies the odds a / b by the ratio, and keeps their uncertainty, 1 / a + 1 / b.
    const scale = (ratio * a + b) / (a + b);
    return logChance(candidate, a * scale, (b * scale) / ratio);
  });
  // The chances themselves underflow, so they are averaged relative to the largest.
  const largest = Math.max(...afterRises);
  const mean = afterRises.reduce((sum, each) => sum + Math.exp(each - largest), 0) / afterRises.length;
  return (largest + Math.log(mean) - logChance(candidate, a, b)) / Math.LN10;
}

/** One look of the guard's sequential test. It keeps no state, and may be repeated after every verdict. */
export function lookForRise(baseline: CountsByMeasure, candidate: CountsByMeasure): GuardLook {
  let evidence: GuardEvidence | undefined;
  for (const measure of comparableMeasures(baseline, candidate)) {
    const [before, after] = [baseline[measure], candidate[measure]];
    const log10Ratio = log10RatioOf(before, after);
    if (evidence !== undefined && log10Ratio <= evidence.log10Ratio) continue;
    evidence = {
      measure,
      // Copied, since the evidence goes on record while the caller counts on.
      baseline: { trials: before.trials, hits: before.hits },
      candidate: { trials: after.trials, hits: after.hits },
      log10Ratio,
      log10Threshold: LOG10_THRESHOLD,
    };
  }
  if (evidence === undefined) return { verdict: 'insufficient-data' };
  return { verdict: evidence.log10Ratio >= LOG10_THRESHOLD ? 'rise' : 'no-clear-rise', evidence };
}

const SUBJECTS: Record<Measure, string> = {
  failures: 'Failed runs',
  issues: 'Runs with issues',
  critical: 'Runs with critical issues',
  medium: 'Runs with medium-severity issues',
  low: 'Runs with low-severity issues',
};

function describeCounts(counts: Counts): string {
  return `${counts.hits} of ${counts.trials} (${Number((100 * rateOf(counts)).toPrecision(3))}%)`;
}

/** The reason to give for a rollback, from the evidence of a `rise`. */
export function describeRise({ measure, baseline, candidate }: GuardEvidence): string {
  return (
    `${SUBJECTS[measure]} rose from ${describeCounts(baseline)} before the change to ${describeCounts(candidate)} ` +
    'after it. A rise like this is unlikely to be chance, but it does not prove that the change caused it.'
  );
}
