import { beforeEach, expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const SECOND = 1000;

beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } }));

async function started(leaseSeconds = 60) {
  const { id, lease } = await server.admin.requestRun({ agent, claim: true, leaseSeconds });
  return { run: id, lease: lease! };
}

const read = ({ run }: { run: string }) => server.admin.getRun({ run });

async function limitedTo(limits: object) {
  await server.admin.forkRevision({ agent, config: { instructions: 'Pay.', limits }, activate: true });
  return started(3600);
}

test('a vanished worker frees its slot, and its late reports are refused', async () => {
  await server.admin.changeSettings({ agent, concurrency: 1 });
  const lost = await started();
  const next = await server.admin.requestRun({ agent });
  await server.pass(59 * SECOND);
  expect(await server.admin.claimRun()).toBeNull();

  await server.pass(SECOND);
  expect(await read(lost)).toMatchObject({ status: 'failed', reason: 'worker-lost' });
  expect((await server.admin.claimRun())?.id).toBe(next.id);
  for (const late of [
    () => server.admin.heartbeat(lost),
    () => server.admin.recordSteps({ ...lost, steps: ['late'] }),
    () => server.admin.finishRun({ ...lost, outcome: 'completed' }),
    () => server.admin.finishRun({ ...lost, outcome: 'failed' }),
  ])
    expect((await refusal(late())).code).toBe('lease-lost');
});

test('heartbeats reach the log at most twice a lease, and use no idempotency key', async () => {
  const held = await started();
  for (let beat = 0; beat < 24; beat++) {
    expect(await server.admin.heartbeat(held, { idempotencyKey: 'same' })).toEqual({ mode: 'dry-run', stop: false });
    await server.pass(5 * SECOND);
  }
  expect(await server.events({ type: 'LeaseRenewed' })).toHaveLength(4);
  expect((await read(held)).status).toBe('running');
});

test('a heartbeat that stays off the log still gives a whole lease', async () => {
  const held = await started();
  await server.admin.heartbeat(held);
  await server.pass(29 * SECOND);
  expect(await server.appended(() => server.admin.heartbeat(held))).toEqual([]);
  await server.pass(60 * SECOND);
  expect((await read(held)).status).toBe('running');
  await server.pass(SECOND);
  expect((await read(held)).reason).toBe('worker-lost');
});

test('a live worker keeps its lease when the clock is set back', async () => {
  const held = await started();
  server.clock.jump(-3600 * SECOND);
  for (let beat = 0; beat < 10; beat++) {
    await server.admin.heartbeat(held);
    await server.pass(20 * SECOND);
  }
  expect((await read(held)).status).toBe('running');
});

test('downtime and clock jumps do not count against a lease', async () => {
  const held = await started();
  await server.pass(50 * SECOND);
  await server.stop();
  server.clock.jump(86_400 * SECOND);
  await server.start();
  server.clock.jump(86_400 * SECOND);
  await server.pass(59 * SECOND);
  expect((await read(held)).status).toBe('running');
  await server.pass(SECOND);
  expect((await read(held)).reason).toBe('worker-lost');
});

test('a heartbeat tells of a return to dry run, and of an interruption', async () => {
  await server.admin.promoteAgent({ agent });
  const held = await started();
  expect(await server.admin.heartbeat(held)).toEqual({ mode: 'live', stop: false });
  await server.admin.returnToDryRun({ agent });
  await server.admin.interruptRun({ run: held.run });
  expect(await server.admin.heartbeat(held)).toEqual({ mode: 'dry-run', stop: true });
});

test('stop pauses and interrupts in one commit, and leaves waiting runs waiting', async () => {
  const [first, second] = [await started(), await started()];
  const waiting = await server.admin.requestRun({ agent });
  const after = await server.head();
  expect((await server.admin.stopAgent({ agent })).paused).toBe(true);

  expect(new Set((await server.events({ after })).map(({ entry }) => entry.command)).size).toBe(1);
  for (const held of [first, second])
    expect(await read(held)).toMatchObject({ status: 'interrupted', reason: 'stopped' });
  expect((await read({ run: waiting.id })).status).toBe('queued');
  expect(await server.appended(() => server.admin.stopAgent({ agent }))).toEqual([]);
});

test('a run fails past its steps, and keeps them', async () => {
  const held = await limitedTo({ steps: 2 });
  expect((await server.admin.recordSteps({ ...held, steps: [1, 2] })).status).toBe('running');
  expect(await server.admin.recordSteps({ ...held, steps: [3] })).toMatchObject({ reason: 'limit-steps', steps: 3 });
});

test('a run fails past the seconds of its own revision', async () => {
  const held = await limitedTo({ seconds: 10 });
  await server.admin.rollBack({ agent });
  await server.pass(9 * SECOND);
  expect((await read(held)).status).toBe('running');
  await server.pass(SECOND);
  expect(await read(held)).toMatchObject({ status: 'failed', reason: 'limit-seconds' });
});
