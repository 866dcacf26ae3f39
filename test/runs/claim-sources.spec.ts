import { expect, jest, test } from '@jest/globals';
import { waitingRuns } from '#libs/domain/runs/waiting';
import { WriteState } from '#libs/writer/write-state';
import { agent, queue, useBacklog } from '../scheduling/backlog.js';
import { useServer } from '../support/server.js';

const server = useServer();
const backlog = useBacklog(server);
type Wanted = Parameters<typeof server.admin.claimRun>[0];

const sourceClaimed = async (wanted: Wanted) => (await server.admin.claimRun(wanted))?.source;

async function waiting(wanted: Wanted) {
  const timerSet = server.clock.whenAskedFor(23_000);
  const claim = server.admin.claimRun({ waitSeconds: 23, ...wanted });
  await timerSet;
  return { claim };
}

async function addArbiter() {
  await server.admin.createAgent({ name: 'arbiter', config: { instructions: 'Judge.', queues: ['disputes'] } });
  await server.admin.createTrigger({ agent: 'arbiter', kind: 'case', queue: 'disputes', inDryRun: true });
}

test.each([[undefined], [[agent]]])(
  'a claim for the agents %j takes only its sources, oldest first',
  async (agents) => {
    const { admin } = server;
    await admin.createSchedule({ agent, cron: '* * * * *' });
    await server.pass(60_000);
    await backlog.add();
    await admin.requestRun({ agent });
    await admin.requestTestRun({ agent, revision: 1, writes: 'real' });
    await admin.requestTestRun({ agent, revision: 1 });
    await admin.requestRun({ agent });

    expect(await sourceClaimed({ agents, sources: ['webhook'] })).toBeUndefined();
    expect(await sourceClaimed({ agents, sources: ['test'] })).toBe('test');
    const taken = [];
    for (let claim = 0; claim < 4; claim++) taken.push(await sourceClaimed({ agents, sources: ['test', 'api'] }));
    expect(taken).toEqual(['api', 'test', 'api', undefined]);
    expect(await sourceClaimed({ agents, sources: ['case'] })).toBe('case');
    expect(await sourceClaimed({ agents })).toBe('schedule');
  },
);

test('a source that no worker can claim is refused', async () => {
  for (const source of ['tests', 'internal'])
    expect((await server.http('POST', '/runs/claim', { sources: [source] })).status).toBe(422);
});

test('a claim that waits for a test does not take the turn of one that waits for production', async () => {
  const [forTests, forAny] = [await waiting({ sources: ['test'] }), await waiting({ agents: [agent] })];
  await server.admin.requestRun({ agent });
  expect((await forAny.claim)?.source).toBe('api');
  await server.admin.requestTestRun({ agent, revision: 1 });
  expect((await forTests.claim)?.source).toBe('test');
});

test("a case wakes a claim that names its queue's agent, also when it is handed over", async () => {
  const { admin } = server;
  await addArbiter();
  const [payer, arbiter] = [await waiting({ agents: [agent] }), await waiting({ agents: ['arbiter'] })];
  const { id } = await admin.addCase({ queue });
  const { id: run, lease } = (await payer.claim)!;
  await admin.finishRun({ run, lease, outcome: 'completed', case: { handTo: 'disputes' } });
  expect((await arbiter.claim)?.case).toBe(id);
});

test("when a woken claim takes another agent's work, the next claim is woken for what it left", async () => {
  const { admin } = server;
  await addArbiter();
  await admin.changeSettings({ agent, concurrency: 1 });
  await backlog.add();
  const { id: run, lease } = (await admin.claimRun())!;
  await admin.requestRun({ agent });
  const [both, one] = [await waiting({ agents: [agent, 'arbiter'] }), await waiting({ agents: [agent] })];
  await admin.finishRun({ run, lease, outcome: 'completed', case: { handTo: 'disputes' } });
  expect([(await both.claim)?.agent, (await one.claim)?.agent]).toEqual(['arbiter', agent]);
});

test('a command reads nothing for claims that wait for other agents, nor a claim for other sources', async () => {
  const others = [];
  for (let other = 0; other < 5; other++) others.push(await waiting({ agents: [`other-${other}`] }));
  await backlog.add();
  const lanes = jest.spyOn(waitingRuns, 'next');
  await server.admin.requestRun({ agent });
  expect(lanes.mock.calls.filter(([, lane]) => lane.startsWith('other'))).toEqual([]);
  const scans = jest.spyOn(WriteState.prototype, 'scan');
  expect(await sourceClaimed({ sources: ['test'] })).toBeUndefined();
  expect(scans.mock.results.flatMap(({ value }) => value as object[]).filter((item) => 'lane' in item)).toEqual([]);
  jest.restoreAllMocks();
  await server.pass(23_000);
  await Promise.all(others.map(({ claim }) => claim));
});
