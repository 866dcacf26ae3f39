import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const MINUTE = 60_000;

beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } }));

const request = async () => (await server.admin.requestRun({ agent, input: 'order 7' })).id;

async function expectToExpireIn(minutes: number, run: string) {
  await server.pass((minutes - 1) * MINUTE);
  expect((await server.admin.getRun({ run })).status).toBe('queued');
  await server.pass(MINUTE);
  expect(await server.admin.getRun({ run })).toMatchObject({ status: 'expired', reason: 'out-of-patience' });
}

test('each run waits its own hour, and can be requested again with its input', async () => {
  const first = await request();
  await server.pass(10 * MINUTE);
  const second = await request();
  await expectToExpireIn(50, first);
  await expectToExpireIn(10, second);
  expect((await server.admin.requestRun({ agent, replayOf: first })).input).toBe('order 7');
});

test('downtime uses up no patience, and is on record', async () => {
  const run = await request();
  await server.pass(20 * MINUTE);
  await server.stop();
  server.clock.jump(600 * MINUTE);
  await server.start();
  await expectToExpireIn(40, run);
  expect((await server.events({ type: 'DowntimeRecorded' })).map(({ entry }) => entry.data)).toEqual([
    { since: '2027-01-04T09:50:00.000Z', until: '2027-01-04T19:50:00.000Z', outage: false },
  ]);
});

test('without the views, downtime counts from the last event', async () => {
  const run = await request();
  await server.stop();
  rmSync(join(server.data, 'views'), { recursive: true });
  server.clock.jump(600 * MINUTE);
  await server.start();
  await expectToExpireIn(60, run);
});

test('downtime inside a pause is left out once', async () => {
  const run = await request();
  await server.admin.pauseAgent({ agent });
  await server.stop();
  server.clock.jump(600 * MINUTE);
  await server.start();
  await server.pass(MINUTE);
  await server.admin.resumeAgent({ agent });
  await expectToExpireIn(60, run);
});

test('a jump of the clock expires nothing, and gives later runs no more time', async () => {
  server.clock.jump(600 * MINUTE);
  const run = await request();
  expect(await server.events({ type: 'DowntimeRecorded' })).toEqual([]);
  server.clock.jump(600 * MINUTE);
  await expectToExpireIn(60, run);
});
