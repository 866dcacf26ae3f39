import type { Sample } from '#libs/statistics/interval';
import type { Score } from './state.js';
import type { Tally } from './tally.js';

/**
 * Values are summed apart by their size. A wild one that is replaced, or lies before a window, then leaves no rounding
 * error in the sums of the others. Zeros and ones have a class of their own, which tells a rate from other scores.
 */
function classOf(value: number): string {
  return value === 0 || value === 1 ? 'binary' : String(Math.max(-3, Math.floor(Math.log10(Math.abs(value)) / 3)));
}

export function countScores(tally: Tally, scores: Score[]): void {
  for (const score of scores) {
    const value = Number(score.value);
    const key = `${score.name} ${classOf(value)}`;
    tally[`scored:${key}`] = 1;
    tally[`sum:${key}`] = value;
    tally[`squares:${key}`] = value * value;
  }
}

/** In the order of their names. */
export function scoresIn(tally: Tally): [name: string, Sample][] {
  const samples = new Map<string, Sample>();
  for (const [counter, count] of Object.entries(tally)) {
    if (!count || !counter.startsWith('scored:')) continue;
    const key = counter.slice('scored:'.length);
    const [name = '', size] = key.split(' ');
    const sample = samples.get(name) ?? { count: 0, sum: 0, squares: 0, isBinary: true };
    samples.set(name, {
      count: sample.count + count,
      sum: sample.sum + (tally[`sum:${key}`] ?? 0),
      squares: sample.squares + (tally[`squares:${key}`] ?? 0),
      isBinary: sample.isBinary && size === 'binary',
    });
  }
  return [...samples].sort(([one], [other]) => (one < other ? -1 : 1));
}
