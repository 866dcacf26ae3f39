import { beforeEach, expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const change = (instructions: string) => server.admin.forkRevision({ agent, config: { instructions }, activate: true });
const modeOf = async ({ id }: { id: string }) => (await server.admin.getRun({ run: id })).mode;

beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'one' } }));

test('a run is pinned when it starts, and keeps that revision across an activation and a restart', async () => {
  const { admin } = server;
  expect(await admin.requestRun({ agent })).toMatchObject({ status: 'queued', revision: null });
  const { hash } = await change('two');
  const { id: run, lease, config } = (await admin.claimRun())!;
  expect(config).toEqual({ instructions: 'two' });
  await change('three');
  await server.restart();
  expect(await admin.finishRun({ run, lease, outcome: 'completed' })).toMatchObject({ revision: 2, hash });
});

test('once a rollback is acknowledged, no start uses the withdrawn revision', async () => {
  await change('bad');
  const start = () => server.admin.requestRun({ agent, claim: true });
  const earlier = Array.from({ length: 20 }, start);
  await server.admin.rollBack({ agent });
  for (const { revision } of await Promise.all(Array.from({ length: 20 }, start))) expect(revision).toBe(1);
  await Promise.all(earlier);
});

test('claims made at once get the oldest runs, each once', async () => {
  const ids = [];
  for (let count = 0; count < 10; count++) ids.push((await server.admin.requestRun({ agent })).id);
  const claims = await Promise.all(Array.from({ length: 6 }, () => server.admin.claimRun()));
  expect(claims.map((claim) => claim!.id).sort()).toEqual(ids.slice(0, 6).sort());
});

test('a start under its own lease gets 409 at the concurrency limit, which test runs neither meet nor use', async () => {
  const { admin } = server;
  const start = () => admin.requestRun({ agent, claim: true });
  const startTest = () => admin.requestTestRun({ agent, revision: 1, claim: true });
  await admin.changeSettings({ agent, concurrency: 1 });
  await startTest();
  await start();
  await startTest();
  expect(await refusal(start())).toMatchObject({ status: 409, code: 'concurrency-limit' });
  expect((await admin.listRuns({ source: 'api' })).items).toHaveLength(1);
});

test('a draft runs only as a test, pinned to the version that was saved when it was requested', async () => {
  const { admin } = server;
  await admin.forkRevision({ agent, config: { instructions: 'draft' } });
  await admin.requestTestRun({ agent, revision: 2 });
  await admin.saveRevision({ agent, revision: 2, config: { instructions: 'later' }, ifMatch: '2' });
  expect(await admin.claimRun()).toMatchObject({ source: 'test', version: 2, config: { instructions: 'draft' } });
  expect(await admin.requestRun({ agent, claim: true, leaseSeconds: 5 })).toMatchObject({
    revision: 1,
    leaseSeconds: 5,
  });
  expect((await server.http('POST', `/agents/${agent}/runs`, { revision: 2 })).status).toBe(422);
});

test('a run keeps its input, transcript, output, credits and duration, and its input can be replayed', async () => {
  const { admin } = server;
  const { id: run, lease } = await admin.requestRun({ agent, input: { invoice: 7 }, claim: true });
  await admin.recordSteps({ run, lease: lease!, steps: ['a', null, { b: 1 }], credits: 1.5 });
  await admin.recordSteps({ run, lease: lease!, steps: [false], credits: 2 });
  server.clock.jump(2500);
  await admin.finishRun({ run, lease: lease!, outcome: 'failed', output: 0 });
  expect(await admin.getRun({ run })).toMatchObject({
    status: 'failed',
    output: 0,
    credits: 3.5,
    durationSeconds: 2.5,
  });
  const first = await admin.listSteps({ run, limit: 2 });
  const rest = await admin.listSteps({ run, limit: 2, cursor: first.next! });
  expect([...first.items, ...rest.items].map(({ step }) => step)).toEqual(['a', null, { b: 1 }, false]);
  expect(rest.next).toBeNull();
  expect(await admin.requestTestRun({ agent, revision: 1, replayOf: run })).toMatchObject({ input: { invoice: 7 } });
});

test("a report needs the run's own lease, and is refused once the run is interrupted", async () => {
  const { admin } = server;
  const [own, other] = [await admin.requestRun({ agent, claim: true }), await admin.requestRun({ agent, claim: true })];
  const finish = (lease?: string) => admin.finishRun({ run: own.id, lease: lease!, outcome: 'completed' });
  expect((await refusal(finish(other.lease))).code).toBe('lease-lost');
  expect(JSON.stringify([await admin.listRuns(), await server.events()])).not.toContain(own.lease);
  await admin.interruptRun({ run: own.id });
  expect((await refusal(finish(own.lease))).code).toBe('lease-lost');
});

test('runs are listed by agent, revision, status, source and time, in either order', async () => {
  const { admin } = server;
  await admin.createAgent({ name: 'other', config: { instructions: 'x' } });
  const first = await admin.requestRun({ agent, claim: true });
  server.clock.jump(1000);
  const second = await admin.requestRun({ agent: 'other' });
  server.clock.jump(1000);
  await change('two');
  const third = await admin.requestTestRun({ agent, revision: 2 });
  for (const [filter, runs] of [
    [{ agent }, [first, third]],
    [{ agent, revision: 1 }, [first]],
    [{ status: 'queued', order: 'desc' }, [third, second]],
    [{ source: 'test' }, [third]],
    [{ since: second.requestedAt, until: second.requestedAt }, [second]],
  ] as const)
    expect((await admin.listRuns(filter)).items.map(({ id }) => id)).toEqual(runs.map(({ id }) => id));
});

test('a run is live only if its agent has been live ever since it was requested', async () => {
  const { admin } = server;
  const early = await admin.requestRun({ agent, claim: true });
  await admin.promoteAgent({ agent });
  const late = await admin.requestRun({ agent, claim: true });
  const simulated = await admin.requestTestRun({ agent, revision: 1 });
  await change('two');
  await admin.rollBack({ agent });
  expect([await modeOf(early), await modeOf(late), await modeOf(simulated)]).toEqual(['dry-run', 'live', 'dry-run']);
  await admin.returnToDryRun({ agent });
  await admin.promoteAgent({ agent });
  expect(await modeOf(late)).toBe('dry-run');
});
