import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { StoreClock } from './store-clock.js';

beforeEach(() => void jest.useFakeTimers({ now: 1_000_000 }));
afterEach(() => void jest.useRealTimers());

test.each([5_000_000, 20_000])("it goes on from the store's time of %i", async (now) => {
  const clock = new StoreClock();
  await clock.setBy(async () => [{ now }]);
  jest.advanceTimersByTime(300);
  expect(clock.now()).toBe(now + 300);
});

test('an answer that a frozen node reads late does not set it back', async () => {
  const clock = new StoreClock();
  await clock.setBy(async () => {
    jest.advanceTimersByTime(5000);
    return [{ now: 1_000_001 }];
  });
  expect(clock.now()).toBe(1_005_000);
});
