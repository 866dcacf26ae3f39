import { type Arms, differenceOf, soFar } from './arms.js';
import { Measure, rateOf } from './counts.js';
import { describeCounts, type Evidence, log10Mean, type Look, strongestOf, SUBJECTS } from './evidence.js';

export type ArmsByMeasure = Partial<Record<Measure, Arms>>;

/**
 * One look of a rollout's test. Its bets take the arms to be of the sizes that their shares give, so units that go
 * missing would pass for a rise. Where the arms do not `fit`, the interval must show the rise too.
 */
export function lookAtArms(measures: ArmsByMeasure, fit: (measure: Measure) => boolean): Look {
  const rows = Measure.options.flatMap((measure) => {
    const arms = measures[measure];
    if (!arms) return [];
    const [baseline, candidate] = [soFar(arms.control), soFar(arms.candidate)];
    if (baseline.trials === 0 || candidate.trials === 0) return [];
    return [{ measure, baseline, candidate, log10Ratio: log10Mean(arms.winnings), arms }];
  });
  const strongest = strongestOf(rows);
  if (strongest.verdict !== 'rise') return strongest;
  const sound = strongestOf(
    rows.filter(
      ({ measure, baseline, candidate, arms }) =>
        rateOf(candidate) > rateOf(baseline) && (fit(measure) || (differenceOf(arms)?.interval[0] ?? 0) > 0),
    ),
  );
  return sound.verdict === 'rise' ? sound : { verdict: 'no-clear-rise', evidence: strongest.evidence };
}

/** The reason to give for a stop, from the evidence of a `rise`. */
export function describeExcess({ measure, baseline, candidate }: Evidence): string {
  return (
    `${SUBJECTS[measure]} were ${describeCounts(candidate)} on the candidate, against ${describeCounts(baseline)} on ` +
    'the control at the same time. That is unlikely to be chance.'
  );
}
