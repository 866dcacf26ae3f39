import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { useServer } from '../support/server.js';
import { until } from '../support/until.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const { admin } = server;
const agent = 'refunds';
const [HOUR, DAY] = [3_600_000, 86_400_000];
const config = { instructions: 'Refund.', queues: ['inbox'], tools: ['crm.refund'] };
const isLeft = async (text: string) => (await server.everyByte()).includes(text);
const looks = async () => (await server.events({ type: 'RetentionApplied' })).length;

/** Waits for the look that follows. */
async function looked(work: () => Promise<unknown>) {
  const before = await looks();
  await work();
  await until(async () => expect(await looks()).toBeGreaterThan(before));
}
const after = (milliseconds: number) => looked(() => server.pass(milliseconds));
const retain = (retainRunContentDays: number) => looked(() => admin.changePolicy({ retainRunContentDays }));

async function ran(request: object) {
  const { id: run, lease } = await admin.requestRun({ agent, claim: true, ...request });
  await admin.finishRun({ run, lease: lease!, outcome: 'completed', output: `out-${run}` });
  return run;
}

beforeEach(async () => {
  await admin.createQueue({ name: 'inbox' });
  await admin.createAgent({ name: agent, config });
});

test("content goes as it ages from its recording, by its agent's period, and not under a hold", async () => {
  for (const name of ['held', 'longer']) await admin.createAgent({ name, config });
  await admin.changeSettings({ agent: 'held', legalHold: true });
  await looked(() => admin.changeSettings({ agent: 'longer', retainRunContentDays: 3 }));
  const times = { startedAt: '2020-01-01T00:00:00Z', endedAt: '2020-01-01T00:00:00Z' };
  const old = { id: randomUUID(), agent, revision: 1, outcome: 'completed' as const, ...times, input: 'in-first' };
  await admin.reportRuns({ runs: [old] });
  for (const name of ['held', 'longer']) await ran({ agent: name, input: `in-${name}` });
  const left = () => Promise.all(['in-first', 'in-held', 'in-longer'].map(isLeft));
  await retain(1);
  await after(DAY - HOUR);
  expect(await left()).toEqual([true, true, true]);
  await after(2 * HOUR);
  await admin.scoreRun({ run: old.id, name: 'helpful', value: true, comment: 'in-first' });
  expect(await left()).toEqual([false, true, true]);
  expect(await server.events({ type: 'ContentErased' })).toMatchObject([
    { content: { note: { value: { reason: 'Older than 1 day.' } } } },
  ]);
  expect((await admin.getRecall({ agent, revision: 1 })).totals).toMatchObject({ runs: 1, erased: 1 });
  await after(2 * DAY);
  expect(await left()).toEqual([false, true, false]);
  expect(await server.appended(() => server.pass(DAY))).toEqual([]);
  await looked(() => admin.changeSettings({ agent: 'held', legalHold: false }));
  expect(await left()).toEqual([false, false, false]);

  await ran({ input: 'in-later' });
  await after(DAY + HOUR);
  expect(await isLeft('in-later')).toBe(false);
});

test('a piece stays while a younger run, an open case, a schedule, a trial or an unsettled write uses it', async () => {
  const [replayed, tried] = [await ran({ input: 'in-replay' }), await ran({ input: 'in-trial' })];
  await admin.createTrigger({ agent, kind: 'case', queue: 'inbox', inDryRun: true });
  await admin.addCase({ queue: 'inbox', input: 'in-case' });
  await admin.interruptRun({ run: (await admin.claimRun())!.id });
  const { id: schedule } = await admin.createSchedule({ agent, cron: '31 9 4 1 *', input: 'in-schedule' });
  await server.pass(60_000);
  await admin.interruptRun({ run: (await admin.claimRun({ waitSeconds: 30 }))!.id });
  await admin.promoteAgent({ agent });
  const writer = await HeldRun.of(admin.requestRun({ agent, claim: true }));
  const write = await writer.call('crm.refund', { order: 'in-write', behave: 'die' });
  expect(write.status).toBe('unknown');
  await admin.interruptRun({ run: writer.id });
  await server.pass(2 * DAY);
  await ran({ replayOf: replayed });
  const { id: trial } = await admin.startTrial({ agent, revision: 1, examples: [{ run: tried }], execute: true });
  const left = () => Promise.all(['in-replay', 'in-case', 'in-schedule', 'in-trial', 'in-write'].map(isLeft));

  await retain(1);
  expect(await isLeft(`out-${replayed}`)).toBe(false);
  expect(await left()).toEqual([true, true, true, true, true]);
  await admin.removeSchedule({ agent, schedule });
  await admin.cancelTrial({ trial });
  await admin.settleWrite({ call: write.id!, outcome: 'failed' });
  await after(HOUR);
  expect(await left()).toEqual([true, true, false, false, false]);
  await after(DAY);
  expect(await left()).toEqual([false, true, false, false, false]);
});

test('no leap of the clock erases anything, while the server runs or across a restart', async () => {
  await ran({ input: 'in-young' });
  await retain(30);
  server.clock.jump(90 * DAY);
  await server.pass(1000);
  await after(HOUR);
  await server.stop();
  server.clock.jump(90 * DAY);
  await server.start();
  await after(HOUR);
  expect(await isLeft('in-young')).toBe(true);
  await after(30 * DAY);
  expect(await isLeft('in-young')).toBe(false);
});
