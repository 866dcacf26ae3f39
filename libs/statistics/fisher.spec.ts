import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { fisherPValue } from './fisher.js';

function choose(n: number, k: number) {
  let ways = k < 0 || k > n ? 0n : 1n;
  for (let i = 1; i <= k; i++) ways = (ways * BigInt(n - k + i)) / BigInt(i);
  return ways;
}

const counts = fc
  .tuple(fc.integer({ min: 1, max: 60 }), fc.nat())
  .map(([trials, any]) => ({ trials, hits: any % (trials + 1) }));

test('it is twice the smaller tail, as counted in whole numbers', () =>
  fc.assert(
    fc.property(counts, counts, (first, second) => {
      const hits = first.hits + second.hits;
      let [below, above] = [0n, 0n];
      for (let k = 0; k <= hits; k++) {
        const ways = choose(first.trials, k) * choose(second.trials, hits - k);
        if (k <= first.hits) below += ways;
        if (k >= first.hits) above += ways;
      }
      const tail = Math.min(Number(below), Number(above)) / Number(choose(first.trials + second.trials, hits));
      expect(fisherPValue(first, second) / Math.min(1, 2 * tail)).toBeCloseTo(1, 9);
    }),
    { seed: 1, numRuns: 500 },
  ));

test('with millions of trials it agrees with the normal curve', () => {
  const standardError = Math.sqrt(2 * 10_000_000 * 0.25);
  const shift = Math.round((1.96 * standardError) / 2);
  const side = (hits: number) => ({ trials: 10_000_000, hits });
  expect(fisherPValue(side(5_000_000 - shift), side(5_000_000 + shift))).toBeCloseTo(0.05, 3);
  expect(fisherPValue(side(0), side(10_000_000))).toBe(0);
});
