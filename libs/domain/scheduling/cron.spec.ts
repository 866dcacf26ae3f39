import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { latestTick, tickAfter, ticksAfter } from './cron.js';

const HOUR = 3_600_000;
const CHANGES = [
  ['America/New_York', '2027-03-14T07:00:00Z'],
  ['America/New_York', '2027-11-07T06:00:00Z'],
  ['Australia/Lord_Howe', '2027-04-03T15:00:00Z'],
  ['America/Santiago', '2027-09-05T04:00:00Z'],
];

test.each(CHANGES)('a frequent schedule keeps its pace in %s at %s', (timeZone, change) => {
  const from = Date.parse(change) - 2 * HOUR;
  const quarters = Array.from({ length: 16 }, (_, index) => from + ((index + 1) * HOUR) / 4);
  expect(ticksAfter({ cron: '*/15 * * * *', timeZone }, from, 16)).toEqual(quarters);
});

test.each([
  ['30 2,14 * * *', '2027-03-14', ['07:00', '18:30']],
  ['30 1,13 * * *', '2027-11-07', ['05:30', '18:30']],
  ['0 1-3 * * *', '2027-11-07', ['05:00', '07:00', '08:00']],
])('each daily time of "%s" fires once in New York on %s', (cron, day, times) => {
  const midnight = Date.parse(day);
  const ticks = ticksAfter({ cron, timeZone: 'America/New_York' }, midnight, 10, midnight + 24 * HOUR);
  expect(ticks).toEqual(times.map((time) => Date.parse(`${day}T${time}Z`)));
});

test('halving finds the tick that walking finds, also where the clocks change', () => {
  const cron = fc.constantFrom(
    '30 2 * * *',
    '30 1 * * *',
    '0 0 * * *',
    '0,30 1,2,14 * * *',
    '*/20 * * * *',
    '0 */3 * * *',
    '*/20 5 1 * * *',
  );
  fc.assert(
    fc.property(cron, fc.constantFrom(...CHANGES), fc.nat(30 * HOUR), (cron, [timeZone, change], later) => {
      const timetable = { cron, timeZone };
      const first = tickAfter(timetable, Date.parse(change) - 26 * HOUR)!;
      const now = first + later;
      expect(latestTick(timetable, first, now)).toBe(ticksAfter(timetable, first, Infinity, now + 1).at(-1) ?? first);
    }),
    { seed: 1, numRuns: 200 },
  );
});
