import { execFileSync } from 'node:child_process';
import { beforeAll, expect, test } from '@jest/globals';

let figures: Record<'unchanged' | 'exact' | 'rises', Record<string, number>[]>;

// The simulation runs on the build, as `npm run simulate` does.
beforeAll(() => {
  figures = JSON.parse(execFileSync(process.execPath, ['test/simulation/quick.js'], { encoding: 'utf8' }));
});

test('with no change, at most 5% of guards roll back in each setting', () => {
  expect(figures.unchanged).toHaveLength(12);
  expect(figures.unchanged.filter(({ rolledBack }) => rolledBack > 0.05)).toEqual([]);
});

test('summed over all outcomes, one measure keeps within its share of 1%', () => {
  expect(figures.exact).toHaveLength(6);
  for (const { chance } of figures.exact) expect(chance).toBeLessThanOrEqual(0.01);
});

test.each([
  [0.5, 15],
  [0.2, 175],
])('from a baseline of 500, a rise from 0.1 to %d is caught within a median of %d runs', (rate, target) => {
  const rises = figures.rises.filter(({ to }) => to === rate);
  expect(rises).toHaveLength(4);
  for (const { medianRuns } of rises) expect(medianRuns).toBeLessThanOrEqual(target);
});
