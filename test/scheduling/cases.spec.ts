import { expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';
import { agent, queue, useBacklog } from './backlog.js';

const server = useServer();
const { add, read, activate, work } = useBacklog(server);

test('a backlog switches over: the case in flight stays, and those that wait meet the new revision', async () => {
  for (const order of [1, 2, 3]) await add(order);
  const inFlight = (await server.admin.claimRun())!;
  const draft = await server.admin.forkRevision({ agent, config: { instructions: 'New.', queues: [queue] } });
  expect((await server.admin.previewActivation({ agent, revision: draft.number })).waitingCases).toBe(2);
  await server.admin.activateRevision({ agent, revision: draft.number });

  expect(await server.admin.getRun({ run: inFlight.id })).toMatchObject({ source: 'case', input: 1, revision: 1 });
  expect(await work()).toMatchObject({ input: 2, revision: 2 });
  await server.admin.rollBack({ agent });
  expect(await work({ outcome: 'failed' })).toMatchObject({ input: 3, revision: 1 });
  expect((await server.admin.getQueue({ queue })).cases).toMatchObject({
    pending: 0,
    running: 1,
    completed: 1,
    failed: 1,
  });
});

test('many claims at once, for two agents, give each case one run', async () => {
  await server.admin.createAgent({ name: 'helper', config: { instructions: 'Help.', queues: [queue] } });
  await server.admin.createTrigger({ agent: 'helper', kind: 'case', queue, inDryRun: true });
  await server.admin.changeSettings({ agent, concurrency: 4 });
  const ids = await Promise.all(Array.from({ length: 10 }, () => add()));
  const claims = (await Promise.all(Array.from({ length: 30 }, () => server.admin.claimRun()))).filter(Boolean);
  expect(claims.map((claim) => claim?.case).sort()).toEqual(ids.sort());
  expect(claims.filter((claim) => claim?.agent === agent)).toHaveLength(4);
});

test('dry run and a pause take no cases, and going on wakes a waiting worker', async () => {
  const id = await add();
  await server.admin.returnToDryRun({ agent });
  expect(await server.admin.claimRun()).toBeNull();
  await server.admin.pauseAgent({ agent });
  await server.admin.promoteAgent({ agent });
  const waits = server.clock.whenAskedFor(23_000);
  const claim = server.admin.claimRun({ agents: [agent], waitSeconds: 23 });
  await waits;
  await server.admin.resumeAgent({ agent });
  expect((await claim)?.case).toBe(id);
});

test('a postponed case comes back on time, across a restart', async () => {
  const id = await add();
  await work({ case: { postponeSeconds: 600 } });
  expect(await read(id)).toMatchObject({ status: 'postponed', postponedUntil: '2027-01-04T09:40:00.000Z' });
  await server.restart();
  await server.pass(599_000);
  expect(await server.admin.claimRun()).toBeNull();
  await server.pass(1000);
  await work();
  expect((await server.admin.listRuns({ case: id })).items).toHaveLength(2);
});

test('a run hands its case to another queue, and a wrong name loses nothing', async () => {
  const id = await add('order 7');
  const { id: run, lease } = (await server.admin.claimRun())!;
  const handTo = (name: string) => server.admin.finishRun({ run, lease, outcome: 'completed', case: { handTo: name } });
  expect((await refusal(handTo('disputs'))).status).toBe(422);
  await handTo('disputes');
  expect(await read(id, 'disputes')).toMatchObject({ status: 'pending', input: 'order 7' });
  expect((await server.admin.listCases({ queue })).items).toEqual([]);
  expect(await server.admin.claimRun()).toBeNull();
});

test('stop holds the cases in flight until a person reopens them', async () => {
  const id = await add();
  await server.admin.claimRun();
  expect((await refusal(server.admin.reopenCase({ queue, case: id }))).code).toBe('case-running');
  await server.admin.stopAgent({ agent });
  await server.admin.resumeAgent({ agent });
  expect(await read(id)).toMatchObject({ status: 'held', heldFor: 'interrupted' });
  expect(await server.admin.claimRun()).toBeNull();
  await server.admin.reopenCase({ queue, case: id });
  expect((await work()).case).toBe(id);
});

test('reopening what one revision handled leaves the rest alone', async () => {
  const [before, bad, redone] = [await add(), await add(), await add()];
  await work();
  await activate([queue]);
  await work({ outcome: 'failed' });
  await work();
  await server.admin.rollBack({ agent });
  await server.admin.reopenCase({ queue, case: redone });
  await work();

  expect(await server.admin.reopenHandledCases({ agent, revision: 2 })).toEqual({ reopened: 1, next: null });
  expect((await server.admin.listCases({ queue, status: 'pending' })).items).toMatchObject([{ id: bad }]);
  expect((await read(before)).status).toBe('completed');
});

test('that goes a page at a time, and only once the revision is no longer active', async () => {
  for (const input of [1, 2, 3]) await add(input).then(() => work());
  expect((await refusal(server.admin.reopenHandledCases({ agent, revision: 1 }))).code).toBe('revision-active');
  await activate([queue]);
  const first = await server.admin.reopenHandledCases({ agent, revision: 1, limit: 2 });
  expect(first).toEqual({ reopened: 2, next: expect.any(String) });
  const again = [(await work()).input, (await work()).input];
  const rest = await server.admin.reopenHandledCases({ agent, revision: 1, limit: 1, cursor: first.next! });
  expect(rest).toEqual({ reopened: 1, next: null });
  expect([...again, (await work()).input].sort()).toEqual([1, 2, 3]);
});

test("a scoped token reaches only its agents' queues, and sees no other agent on a case", async () => {
  await server.admin.createAgent({ name: 'helper', config: { instructions: 'Help.', queues: [queue] } });
  const scoped = await server.member('ops-1', 'operator', ['helper']);
  const id = await add();
  await work();
  expect((await scoped.listQueues()).items).toMatchObject([{ name: queue }]);
  expect((await refusal(scoped.addCase({ queue: 'disputes' }))).status).toBe(404);
  expect(await scoped.getCase({ queue, case: id })).toMatchObject({ status: 'completed', agent: null, run: null });
});
