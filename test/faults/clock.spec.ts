import { beforeEach, expect, test } from '@jest/globals';
import { metricsOf } from '../support/metrics.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { delivery } from '../support/webhook.js';

const server = useServer();
const agent = 'invoices';
const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const YEAR = 365 * 24 * HOUR;

// The clock starts on 2027-01-04, at 09:30 UTC.
beforeEach(async () => {
  await server.admin.createQueue({ name: 'bills' });
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.', queues: ['bills'] } });
});

const command = async () => (await server.admin.forkRevision({ agent })).createdAt;
const entries = async (type?: string) => (await server.events({ type })).map(({ entry }) => entry);
const ticks = async () => (await entries('TickFired')).map(({ data }) => String(data.tick).slice(0, 16));
const schedule = (cron: string) => server.admin.createSchedule({ agent, cron, overlap: 'allow' });
const statusOf = async (run: string) => (await server.admin.getRun({ run })).status;

/** The clock leaps, and stays there until it is believed. */
async function leap(milliseconds: number) {
  server.clock.jump(milliseconds);
  await server.pass(30 * SECOND);
}

test.each([YEAR, -YEAR, 2 * MINUTE])('a leap of %i ms for one command leaves no trace, twice over', async (by) => {
  await schedule('0 * * * *');
  const { token } = await server.admin.issueToken({ member: 'admin', expiresAt: '2027-01-04T09:31:30Z' });
  for (const expected of ['2027-01-04T09:30:00.000Z', '2027-01-04T09:31:00.000Z']) {
    server.clock.jump(by);
    expect((await server.clientFor(token).forkRevision({ agent })).createdAt).toBe(expected);
    server.clock.jump(-by);
    await server.pass(MINUTE);
  }
  await server.pass(28 * MINUTE);
  expect(await ticks()).toEqual(['2027-01-04T10:00']);
  expect((await entries()).filter(({ clock, time }) => clock ?? time > '2027-01-04T10:01')).toEqual([]);
});

test('after a sleep the clock is believed by itself, and the sleep fails no run', async () => {
  await schedule('0 * * * *');
  await server.admin.forkRevision({ agent, config: { instructions: 'Pay.', limits: { seconds: 60 } }, activate: true });
  const running = await server.admin.requestRun({ agent, claim: true });
  const waiting = await server.admin.requestRun({ agent });
  const webhook = await server.admin.createTrigger({ agent, kind: 'webhook' });
  server.clock.jump(8 * HOUR);
  await server.admin.deliverWebhook(delivery(webhook, 'on waking', '{}', server.clock.now()));
  await server.pass(30 * SECOND);
  expect(await command()).toBe('2027-01-04T17:30:30.000Z');
  expect(await ticks()).toEqual(['2027-01-04T17:00']);
  expect([await statusOf(running.id), await statusOf(waiting.id)]).toEqual(['running', 'queued']);
});

test('a sleep uses up no patience in a workspace that was closed', async () => {
  const other = server.clientFor((await server.admin.createWorkspace({ name: 'finance' })).token, 'finance');
  await other.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  const { id: run } = await other.requestRun({ agent });
  await server.pass(10 * MINUTE);
  await leap(8 * HOUR);
  await other.getRun({ run });
  await server.pass(49 * MINUTE);
  expect((await other.getRun({ run })).status).toBe('queued');
  await server.pass(MINUTE);
  expect((await other.getRun({ run })).status).toBe('expired');
});

test('a start under a wild clock that is soon set right stamps no entry', async () => {
  await schedule('0 * * * *');
  await server.stop();
  server.clock.jump(YEAR);
  await server.start();
  await command();
  await leap(-YEAR);
  await server.pass(30 * MINUTE);
  expect((await ticks()).at(-1)).toBe('2027-01-04T10:00');
  expect(await command()).toBe('2027-01-04T10:00:30.000Z');
});

test.each(['as it runs', 'while it is stopped'])(
  'once a wild time is in the log and the clock is set right %s, every wait keeps its length',
  async (when) => {
    const { admin } = server;
    await schedule('0 * * * *');
    await admin.createTrigger({ agent, kind: 'case', queue: 'bills', inDryRun: true });
    const webhook = await admin.createTrigger({ agent, kind: 'webhook' });
    await admin.createAgent({ name: 'limited', config: { instructions: 'Hurry.', limits: { seconds: 1200 } } });
    async function beginWaits() {
      const { id } = await admin.addCase({ queue: 'bills' });
      let claim;
      do claim = await admin.claimRun({ agents: [agent], leaseSeconds: 3600 });
      while (claim!.case !== id);
      await admin.finishRun({
        run: claim!.id,
        lease: claim!.lease,
        outcome: 'completed',
        case: { postponeSeconds: 1200 },
      });
      const running = await admin.requestRun({ agent: 'limited', claim: true, leaseSeconds: 3600 });
      const waiting = await admin.requestRun({ agent: 'limited' });
      return async () => [
        (await admin.getCase({ queue: 'bills', case: id })).status,
        await statusOf(running.id),
        await statusOf(waiting.id),
      ];
    }
    await admin.changeSettings({ agent: 'limited', patienceSeconds: 1200 });

    await leap(YEAR);
    const begunWild = await beginWaits();
    await admin.rotateSecret({ agent, trigger: webhook.id, graceSeconds: 1200 });
    const wild = await command();
    if (when !== 'as it runs') await server.stop();
    server.clock.jump(-YEAR);
    if (when !== 'as it runs') await server.start();
    await server.pass(SECOND);
    const begunAfter = await beginWaits();
    const { token } = await admin.issueToken({ member: 'admin', expiresAt: '2027-01-04T09:50:00Z' });
    const withOldSecret = (id: string) => admin.deliverWebhook(delivery(webhook, id, '{}', server.clock.now()));

    await server.pass(19 * MINUTE);
    for (const waits of [begunWild, begunAfter]) expect(await waits()).toEqual(['postponed', 'running', 'queued']);
    await Promise.all([withOldSecret('in time'), server.clientFor(token).listAgents()]);
    await server.pass(61 * SECOND);
    for (const waits of [begunWild, begunAfter]) expect(await waits()).toEqual(['pending', 'failed', 'expired']);
    for (const late of [withOldSecret('late'), server.clientFor(token).listAgents()].map(refusal))
      expect((await late).status).toBe(401);

    await server.pass(10 * MINUTE);
    expect(await ticks()).toEqual(['2028-01-04T09:00', '2027-01-04T10:00']);
    expect(await entries('ClockSetBack')).toHaveLength(1);
    expect((await entries()).at(-1)).toMatchObject({ time: wild, clock: '2027-01-04T10:00:32.000Z' });
  },
);

test('the schedule of a closed workspace goes on once a wild clock is set right', async () => {
  const other = server.clientFor((await server.admin.createWorkspace({ name: 'finance' })).token, 'finance');
  await leap(YEAR);
  await other.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  await other.createSchedule({ agent, cron: '0 * * * *' });
  await server.pass(10 * MINUTE);
  expect((await metricsOf(server)).revline_open_workspaces).toBe(1);
  server.clock.jump(-YEAR);
  await until(async () => {
    await server.pass(10 * MINUTE);
    expect((await metricsOf(server))['revline_waiting_runs{workspace="finance"}']).toBe(1);
  });
});

test('a clock that is set back a little repeats no tick, and one that had leapt resumes at once', async () => {
  await schedule('* * * * *');
  for (let minute = 0; minute < 8; minute++) await server.pass(MINUTE);
  await leap(-7 * MINUTE);
  for (let minute = 0; minute < 8; minute++) await server.pass(MINUTE);
  const fired = await ticks();
  expect([fired.length, new Set(fired).size, fired.at(-1)]).toEqual([9, 9, '2027-01-04T09:39']);

  await leap(30 * MINUTE);
  server.clock.jump(-30 * MINUTE);
  await server.pass(SECOND);
  await server.pass(MINUTE);
  expect((await ticks()).slice(9)).toEqual(['2027-01-04T10:10', '2027-01-04T09:41']);
});

test('runs keep their durations while the time of entries stands still', async () => {
  await leap(YEAR);
  await command();
  await leap(-YEAR);
  const { id: run, lease } = await server.admin.requestRun({ agent, claim: true });
  await server.pass(5 * SECOND);
  expect((await server.admin.finishRun({ run, lease, outcome: 'completed' })).durationSeconds).toBe(5);
  expect(await server.admin.getEvaluations({ agent, revision: 1 })).toMatchObject({ meanDurationSeconds: 5 });
});
