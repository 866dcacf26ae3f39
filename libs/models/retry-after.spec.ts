import { expect, test } from '@jest/globals';
import { retryAfterMs } from './retry-after.js';

const date = 'Mon, 04 Jan 2027 09:30:00 GMT';

test.each([
  [{ 'retry-after': '2' }, 2000],
  [{ 'retry-after': '0' }, 0],
  [{ 'retry-after': '0.5' }, 500],
  [{ 'retry-after': '2', 'retry-after-ms': '1250' }, 1250],
  [{ 'retry-after': '2', 'retry-after-ms': 'soon' }, 2000],
  [{ 'retry-after': 'Mon, 04 Jan 2027 09:30:07 GMT', date }, 7000],
  [{ 'retry-after': 'Mon, 04 Jan 2027 09:00:00 GMT', date }, 0],
  [{ 'retry-after': '99999999999' }, 86_400_000],
  [{ 'retry-after': '-5' }, undefined],
  [{ 'retry-after': 'Soon' }, undefined],
  [{ date }, undefined],
])('%j asks for a wait of %s', (headers, wait) => {
  expect(retryAfterMs(headers)).toBe(wait);
});

test("without the provider's clock, a date is read by ours", () => {
  const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
  expect(retryAfterMs({ 'retry-after': inAnHour })! / 3_600_000).toBeCloseTo(1, 1);
});
