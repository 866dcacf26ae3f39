import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { meanInterval, wilsonInterval } from './interval.js';

test('no trials give the whole range', () => {
  expect(wilsonInterval({ trials: 0, hits: 0 })).toEqual([0, 1]);
});

test('each bound is the rate from which the count lies 1.96 standard errors away', () =>
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5e6 }), fc.integer({ min: 1, max: 5e6 }), (hits, misses) => {
      const trials = hits + misses;
      const scores = wilsonInterval({ trials, hits }).map((p) => (hits - trials * p) / Math.sqrt(trials * p * (1 - p)));
      expect(scores).toEqual([expect.closeTo(1.96, 3), expect.closeTo(-1.96, 3)]);
    }),
    { seed: 1 },
  ));

test('no hits and all hits reach exactly 0 and 1', () => {
  expect(wilsonInterval({ trials: 20, hits: 0 })).toEqual([0, expect.closeTo(0.1611, 4)]);
  expect(wilsonInterval({ trials: 20, hits: 20 })).toEqual([expect.closeTo(0.8389, 4), 1]);
});

test.each([
  [1, 2],
  [1, -1],
  [1.5, 1],
  [NaN, 0],
])('%d trials with %d hits are refused', (trials, hits) => {
  expect(() => wilsonInterval({ trials, hits })).toThrow(RangeError);
});

test("a mean's interval is Student's, as in the tables", () => {
  // Each sample has a mean of 0 and a standard error of 1.
  const margin = (count: number) => meanInterval({ count, sum: 0, squares: count * (count - 1), isBinary: false })?.[1];
  expect([2, 5, 6, 11, 101].map(margin)).toEqual([12.706, 2.776, 2.571, 2.228, 1.984].map((t) => expect.closeTo(t, 2)));
  expect(margin(1)).toBeUndefined();
});
