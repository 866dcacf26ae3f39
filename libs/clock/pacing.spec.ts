import { expect, jest, test } from '@jest/globals';
import { pacer } from './pacing.js';

test('long jobs let the event loop turn between any two of their slices, and short work never rests', async () => {
  let now = 0;
  const clock = jest.spyOn(performance, 'now').mockImplementation(() => now);
  expect(pacer()()).toBeUndefined();

  let turns = 0;
  let ticking = setImmediate(function tick() {
    turns++;
    ticking = setImmediate(tick);
  });
  const resumedIn: number[] = [];
  async function job() {
    const pace = pacer();
    for (let slice = 0; slice < 3; slice++) {
      now += 50;
      await pace();
      resumedIn.push(turns);
    }
  }
  await Promise.all([job(), job(), job()]);
  clearImmediate(ticking);
  clock.mockRestore();
  expect(new Set(resumedIn).size).toBe(9);
});
