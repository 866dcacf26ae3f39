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

export interface Sample {
  count: number;
  sum: number;
  squares: number;
  /** Every value is 0 or 1. */
  isBinary: boolean;
}

/** Student's 97.5th percentile for 1 to 4 degrees of freedom, where the series below is too far off. */
const T_OF_FEW = [12.7062, 4.3027, 3.1824, 2.7764];

/** Fisher's expansion of the percentile in powers of 1 / freedom. */
function studentsT(freedom: number): number {
  const terms = [Z, (Z ** 3 + Z) / 4, (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96];
  terms.push((3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384);
  return T_OF_FEW[freedom - 1] ?? terms.reduce((sum, term, power) => sum + term / freedom ** power, 0);
}

/** The 95% interval of a mean: Wilson's for zeros and ones, and else Student's, which takes two values. */
export function meanInterval({ count, sum, squares, isBinary }: Sample): [low: number, high: number] | null {
  if (isBinary) return wilsonInterval({ trials: count, hits: sum });
  if (count < 2) return null;
  const mean = sum / count;
  const variance = Math.max(0, squares - sum * mean) / (count - 1);
  const margin = studentsT(count - 1) * Math.sqrt(variance / count);
  return [mean - margin, mean + margin];
}
