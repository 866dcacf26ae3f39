import { checkCounts, rateOf, type Counts } from './counts.js';

/** The standard normal's 97.5th percentile. */
const Z = 1.959963984540054;

/** The 95% Wilson score interval of a rate. Without trials nothing is known, which is [0, 1]. */
export function wilsonInterval(counts: Counts): [low: number, high: number] {
  checkCounts(counts);
  const { trials, hits } = counts;
  if (trials === 0) return [0, 1];
  const centre = (hits + Z ** 2 / 2) / (trials + Z ** 2);
  const margin = (Z * Math.sqrt(hits * (1 - rateOf(counts)) + Z ** 2 / 4)) / (trials + Z ** 2);
  // At the ends the bound is exact, where rounding would leave it a hair off.
  return [hits === 0 ? 0 : centre - margin, hits === trials ? 1 : centre + margin];
}
