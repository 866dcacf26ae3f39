import { comparableMeasures, type Counts, type CountsByMeasure } from './counts.js';
import { describeCounts, type Evidence, log10Mean, type Look, ODDS_RATIOS, strongestOf, SUBJECTS } from './evidence.js';
import { logBeta } from './log-beta.js';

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
  return log10Mean(afterRises) - logChance(candidate, a, b) / Math.LN10;
}

/** One look of the guard's sequential test. It keeps no state, and may be repeated after every verdict. */
export function lookForRise(baseline: CountsByMeasure, candidate: CountsByMeasure): Look {
  return strongestOf(
    comparableMeasures(baseline, candidate).map((measure) => ({
      measure,
      baseline: baseline[measure],
      candidate: candidate[measure],
      log10Ratio: log10RatioOf(baseline[measure], candidate[measure]),
    })),
  );
}

/** The reason to give for a rollback, from the evidence of a `rise`. */
export function describeRise({ measure, baseline, candidate }: Evidence): string {
  return (
    `${SUBJECTS[measure]} rose from ${describeCounts(baseline)} before the change to ${describeCounts(candidate)} ` +
    'after it. A rise like this is unlikely to be chance, but it does not prove that the change caused it.'
  );
}
