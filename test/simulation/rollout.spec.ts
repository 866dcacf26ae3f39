import { expect, test } from '@jest/globals';
import { RISEN_WORLDS, simulateRollouts, UNCHANGED_WORLDS } from './rollouts.js';

// The first trials of those that `npm run simulate` runs.

test.each(Object.keys(UNCHANGED_WORLDS))('with no change, at most 5%% of rollouts stop: %s', (name) =>
  expect(simulateRollouts(UNCHANGED_WORLDS[name], 20).stopped).toBeLessThanOrEqual(0.05),
);

test.each([
  [1, 6],
  [0.5, 14],
  [0.2, 160],
])('a rise from 0.1 to %d is caught nine times in ten, within a median of %d runs', (rate, target) => {
  for (const world of RISEN_WORLDS.filter(({ to }) => to === rate)) {
    const { stopped, medianRuns } = simulateRollouts(world, rate > 0.2 ? 200 : 60);
    expect(stopped).toBeGreaterThanOrEqual(0.9);
    expect(medianRuns).toBeLessThanOrEqual(target);
  }
});
