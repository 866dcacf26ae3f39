import { beforeEach, expect, jest, test } from '@jest/globals';
import { useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const MINUTE = 60_000;

// The clock starts at 09:30, so the job that fires ticks sleeps towards 10:00.
beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  await server.admin.createSchedule({ agent, cron: '0 10 * * *' });
  await server.pass(0);
});

const fired = () => server.events({ type: 'TickFired' });

test('a job sleeps through commits that set no timer of its kind', async () => {
  const sleeps = jest.spyOn(server.clock, 'after');
  for (let commit = 0; commit < 10; commit++) await server.admin.forkRevision({ agent });
  await server.pass(0);
  expect(sleeps).not.toHaveBeenCalled();
});

test('a timer that is set sooner than its sleep ends is on time', async () => {
  await server.admin.createSchedule({ agent, cron: '* * * * * *' });
  await server.pass(1000);
  expect(await fired()).toHaveLength(1);
});

test('any commit wakes it once the clock has passed its timer', async () => {
  server.clock.skip(30 * MINUTE);
  await server.admin.forkRevision({ agent });
  await server.pass(0);
  expect(await fired()).toHaveLength(1);
});
