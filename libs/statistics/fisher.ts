import { rateOf, type Counts } from './counts.js';
import { logChoose } from './log-beta.js';

/** Fisher's exact test, two-sided by doubling the tail on the side where the difference lies. Both need trials. */
export function fisherPValue(first: Counts, second: Counts): number {
  if (rateOf(first) === rateOf(second)) return 1;
  const [low, high] = rateOf(first) < rateOf(second) ? [first, second] : [second, first];
  const hits = low.hits + high.hits;
  let term = Math.exp(
    logChoose(low.trials, low.hits) + logChoose(high.trials, high.hits) - logChoose(low.trials + high.trials, hits),
  );
  let tail = 0;
  // Each step moves one hit to the higher side. The terms fall away, to exactly 0 once no hit can move.
  for (let highHits = high.hits; term > tail * Number.EPSILON; highHits++) {
    tail += term;
    const lowHits = hits - highHits;
    term *= ((high.trials - highHits) * lowHits) / ((highHits + 1) * (low.trials - lowHits + 1));
  }
  return Math.min(1, 2 * tail);
}
