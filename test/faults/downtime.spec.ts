import Database from 'better-sqlite3';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { StoreUnavailable } from '#libs/event-log/unavailable';
import { ViewWriter } from '#libs/projection-runner/view-writer';
import { HandlerRegistry } from '../../apps/server/platform/discovery/handlers.js';
import { Reactor } from '../../apps/server/platform/timers/reactor.js';
import { useNodes } from '../stores/nodes.js';
import { useCrm } from '../support/crm.js';
import { FaultyStore } from '../support/faulty-store.js';
import { eventually, HeldRun } from '../support/gateway.js';
import { describeWithPostgres } from '../support/postgres.js';
import { refusal, type TestServer, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const agent = 'invoices';
const SECOND = 1000;
const diskFull = () => new Database.SqliteError('database or disk is full', 'SQLITE_FULL');

/** Two runs in flight, with leases of 6 s and 9 s to live, and one that waits with 9 s of patience. */
async function busy({ admin }: TestServer) {
  await admin.createAgent({ name: agent, config: { instructions: 'Pay.', limits: { seconds: 9 } } });
  await admin.changeSettings({ agent, patienceSeconds: 9 });
  const start = async () => {
    const { id, lease } = await admin.requestRun({ agent, claim: true, leaseSeconds: 6 });
    return { run: id, lease: lease! };
  };
  const [alive, dead, waiting] = [await start(), await start(), { run: (await admin.requestRun({ agent })).id }];
  const states = async () =>
    Promise.all([alive, dead, waiting].map(({ run }) => admin.getRun({ run }).then((it) => it.reason ?? it.status)));
  return { alive, states };
}

/** Every wait goes on as if the outage had not been. */
async function expectNoTimeLost(server: TestServer, { alive, states }: Awaited<ReturnType<typeof busy>>) {
  await server.admin.recordSteps({ ...alive, steps: ['back'] });
  await server.pass(5 * SECOND);
  expect(await states()).toEqual(['running', 'running', 'queued']);
  await server.admin.heartbeat(alive);
  await server.pass(2 * SECOND);
  await until(async () => expect(await states()).toEqual(['running', 'worker-lost', 'queued']));
  await server.pass(2 * SECOND);
  await until(async () => expect(await states()).toEqual(['limit-seconds', 'worker-lost', 'out-of-patience']));
  const recorded = await server.events({ type: 'DowntimeRecorded' });
  expect(recorded.map(({ entry }) => entry.data)).toEqual([
    { since: '2027-01-04T09:30:00.000Z', until: '2027-01-04T09:30:10.000Z', outage: true },
  ]);
}

describe('one node', () => {
  const store = new FaultyStore();
  const crm = useCrm();
  const server = useServer({ store: store.open, logLevel: 'silent' });
  beforeEach(() => void (store.faults = {}));
  afterEach(() => void jest.restoreAllMocks());

  const failed = async () => {
    const response = await fetch(`${server.url}/readyz`);
    const { failed } = await response.json();
    expect(response.status).toBe(failed.length === 0 ? 200 : 503);
    return failed;
  };

  test('a full disk counts against no lease, no seconds and no patience', async () => {
    const runs = await busy(server);
    store.faults.append = () => Promise.reject(diskFull());
    for (let second = 0; second < 10; second++) {
      await refusal(server.admin.heartbeat(runs.alive));
      await server.pass(SECOND);
    }
    store.faults = {};
    await expectNoTimeLost(server, runs);
  });

  test('nor does a store that stalls', async () => {
    const runs = await busy(server);
    const { reached, release } = store.holdAppend();
    const stalled = server.admin.forkRevision({ agent });
    await reached;
    await server.clock.advance(10 * SECOND);
    release();
    await stalled;
    await expectNoTimeLost(server, runs);
  });

  test('nor does a process that is frozen', async () => {
    const runs = await busy(server);
    await server.clock.advance(11 * SECOND, { frozen: true });
    expect(await runs.states()).toEqual(['running', 'running', 'queued']);
  });

  test("nor does an outage count against a guard's ten minutes", async () => {
    const { admin } = server;
    await admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
    await admin.forkRevision({ agent, config: { instructions: 'Pay twice.' }, activate: true, guard: true });
    await admin.requestRun({ agent, claim: true, leaseSeconds: 3600 });
    store.faults.append = () => Promise.reject(diskFull());
    await refusal(admin.requestRun({ agent }));
    await server.pass(900 * SECOND);
    store.faults = {};
    expect(await server.appended(() => server.pass(SECOND))).toEqual(['DowntimeRecorded']);
    expect(await server.appended(() => server.pass(599 * SECOND))).toEqual([]);
    expect(await server.appended(() => server.pass(SECOND))).toEqual(['GuardPassedOver']);
  });

  test('a write that a tool answers meanwhile is recorded afterwards, and not left unknown', async () => {
    await server.restart({ config: crm.config });
    await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.', tools: ['crm.refund'] } });
    await server.admin.promoteAgent({ agent });
    const run = await HeldRun.of(server.admin.requestRun({ agent, claim: true }));
    const answer = run.call('crm.refund', { behave: 'wait' });
    await eventually(() => crm.calls().length);
    await new Promise<void>((refused) => {
      store.faults.append = () => (refused(), Promise.reject(diskFull()));
      crm.signal('release');
    });
    await server.pass(600 * SECOND);
    store.faults = {};
    await server.pass(SECOND);
    expect(await answer).toMatchObject({ status: 'succeeded' });
    expect((await server.admin.listWrites()).items).toMatchObject([{ status: 'succeeded' }]);
  });

  test('it is not ready while any log takes no appends, and is ready again with no command', async () => {
    const other = server.clientFor((await server.admin.createWorkspace({ name: 'finance' })).token, 'finance');
    store.faults.append = () => Promise.reject(diskFull());
    await refusal(other.createQueue({ name: 'bills' }));
    expect(await failed()).toEqual(['log']);
    store.faults = {};
    expect(await failed()).toEqual([]);
  });

  test('a view that met a full disk goes on by itself, and has skipped nothing', async () => {
    await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
    const { id } = await server.admin.requestRun({ agent });
    const save = jest.spyOn(ViewWriter.prototype, 'save').mockImplementation(function (this: ViewWriter) {
      this['inTransaction'](() => {
        throw diskFull();
      });
    });
    expect((await refusal(server.admin.listRuns())).detail).toContain('goes on by itself');
    expect(await failed()).toContain('runs');
    save.mockRestore();
    await until(async () => expect(await failed()).toEqual([]));
    expect((await server.admin.listRuns()).items).toMatchObject([{ id }]);
  });

  test('a reactor that fails is started again, and until then the node is not ready', async () => {
    const reactor = jest.fn(async () => {}).mockRejectedValueOnce(new StoreUnavailable());
    const { all } = HandlerRegistry.prototype;
    const found = jest.spyOn(HandlerRegistry.prototype, 'all').mockImplementation(function (kind) {
      return [...all.call(this, kind), ...(kind === Reactor ? [new Reactor(reactor)] : [])];
    });
    await server.restart().finally(() => found.mockRestore());
    expect(await failed()).toEqual(['reactors']);
    await server.pass(SECOND);
    // The views may still be catching up after the restart.
    await until(async () => expect([await failed(), reactor.mock.calls.length]).toEqual([[], 2]));
  });
});

describeWithPostgres('two nodes whose database is down for 10 s', (cluster) => {
  const nodes = useNodes();

  test('lose no run, though no request reached either of them meanwhile', async () => {
    const url = await cluster.createDatabase();
    const [first, second] = [await nodes.start(url), await nodes.start(url)];
    first.clock = nodes.clock;
    const runs = await busy(first);
    await second.head();
    await cluster.stop();
    for (let count = 0; count < 10; count++) await nodes.clock.advance(SECOND);
    await cluster.start();
    await until(() => Promise.all([first.admin.listAgents(), second.admin.listAgents()]));
    await first.admin.recordSteps({ ...runs.alive, steps: ['back'] });
    await second.head();
    await expectNoTimeLost(first, runs);
  });
});
