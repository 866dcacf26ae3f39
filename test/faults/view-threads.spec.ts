import { rmSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import threads from 'node:worker_threads';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { canonical, decodeEntry } from '#libs/event-log/format';
import { ProjectionRunner } from '#libs/projection-runner/runner';
import { ViewWriter } from '#libs/projection-runner/view-writer';
import { runsView } from '#projections/runs/projection';
import { FAR_BEHIND } from '../../apps/server/platform/workspaces/lending.js';
import { THREAD_BATCH, ThreadLoan } from '../../apps/server/platform/workspaces/thread-loan.js';
import { FaultyStore } from '../support/faulty-store.js';
import { metricsOf } from '../support/metrics.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const store = new FaultyStore();
const server = useServer({ store: store.open, logLevel: 'silent' });
const agent = 'invoices';
const remove = (path: string) => rmSync(join(server.data, path), { recursive: true });

async function oneRun(input: string) {
  const { id: run, lease } = await server.admin.requestRun({ agent, input, claim: true });
  await server.admin.finishRun({ run, lease: lease!, outcome: 'completed' });
}

async function answers() {
  return {
    runs: await server.admin.listRuns(),
    revision: await server.admin.getActiveRevision({ agent }),
    events: await server.events({ agent }),
    checkpoint: await server.admin.getCheckpoint(),
  };
}

/** The runs view's batches on the main thread. Other threads load a copy of their own. */
function watchMainThread() {
  const positions: number[] = [];
  const { open } = runsView;
  jest.spyOn(runsView, 'open').mockImplementation((connections) => {
    const view = open(connections);
    const apply: typeof view.apply = (batch) => {
      positions.push(...batch.map(({ event }) => event.position));
      view.apply(batch);
    };
    return { ...view, apply };
  });
  return positions;
}

/** The first read for a thread from this position on, which is told by the size of its batch. */
function onThreadRead(position: number, fault: () => Promise<void>) {
  store.faults.read = async (read, from, limit) => {
    if (from >= position && limit === THREAD_BATCH) {
      store.faults = {};
      await fault();
    }
    return read();
  };
}

/** Events that change nothing, come behind the server's back as another node's do. */
async function flood(type: string, data: object) {
  const length = await store.log.length();
  const { event } = decodeEntry((await store.log.read(length - 1, 1))[0]);
  const filler = { ...event, type, version: 1, subject: 'workspace', data, seals: {} };
  const entries = Array.from({ length: FAR_BEHIND }, (_, index) => canonical({ ...filler, position: length + index }));
  await store.log.append(length, entries, []);
}

beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  await oneRun('first');
});
afterEach(() => {
  store.faults = {};
  jest.restoreAllMocks();
  syncBuiltinESMExports();
});

test('where the system allows no more threads, the main one takes a flood and a rebuild', async () => {
  const start = jest.spyOn(threads, 'Worker').mockImplementation(() => {
    throw new Error('EAGAIN');
  });
  syncBuiltinESMExports();
  const time = new Date(0).toISOString();
  await flood('ClockSetBack', { from: time, to: time });
  await server.head();
  await until(() => expect(start).toHaveBeenCalled());
  const before = await answers();
  await server.stop();
  remove('views');
  start.mockClear();
  await server.start();
  expect(await answers()).toEqual(before);
  // The attempt during the flood has not used up a thread.
  expect(start).toHaveBeenCalled();
});

describe('views that open far behind', () => {
  let before: Awaited<ReturnType<typeof answers>>;

  beforeEach(async () => {
    await flood('CommandAcknowledged', {});
    await oneRun('second');
    before = await answers();
    // A query waits only for its own views.
    await until(async () => {
      const lags = Object.entries(await metricsOf(server)).filter(([name]) => name.includes('projection_lag'));
      expect(new Set(lags.map(([, lag]) => lag))).toEqual(new Set([0]));
    });
    await server.stop();
  });

  test.each(['views', 'views/default/runs.sqlite'])(
    'without %s, other threads rebuild the same answers, and the main one goes on from there',
    async (path) => {
      remove(path);
      const onMainThread = watchMainThread();
      await server.start();
      expect(await answers()).toEqual(before);
      expect(onMainThread).toEqual([]);
      await oneRun('third');
      expect((await server.admin.listRuns()).items.map(({ input }) => input)).toEqual(['first', 'second', 'third']);
      expect(onMainThread).toHaveLength(3);
    },
  );

  test('commands are served meanwhile, and the node is not ready', async () => {
    remove('views/default/runs.sqlite');
    let release!: () => void;
    onThreadRead(5000, () => new Promise((resolve) => (release = resolve)));
    await server.start();
    const { id } = await server.admin.requestRun({ agent });
    expect(await (await fetch(`${server.url}/readyz`)).json()).toMatchObject({ ready: false, catchingUp: ['runs'] });
    const listed = server.admin.listRuns({ order: 'desc' });
    while (store.faults.read) await server.head();
    release();
    expect((await listed).items[0]).toMatchObject({ id });
  });

  test('where the store fails a thread, the view goes on from what the thread saved', async () => {
    remove('views/default/runs.sqlite');
    const onMainThread = watchMainThread();
    onThreadRead(5000, () => Promise.reject(new Error('The store is away')));
    await server.start();
    expect(await answers()).toEqual(before);
    expect(onMainThread.map((position) => position > FAR_BEHIND)).toEqual([true, true, true]);
  });

  test('a stop in the middle loses nothing', async () => {
    remove('views');
    await server.start();
    await server.restart();
    expect(await answers()).toEqual(before);
  });

  test('a thread does not step over a gap in the log', async () => {
    remove('views/default/runs.sqlite');
    const log = new Database(join(server.data, 'logs/default.sqlite'));
    log.exec('DELETE FROM entries WHERE position = 9000');
    log.close();
    await server.start();
    expect((await refusal(server.admin.listRuns())).code).toBe('view-failed');
  });
});

describe('views that a flood keeps busy', () => {
  let lent: string[];

  beforeEach(async () => {
    const lend = jest.spyOn(ProjectionRunner.prototype, 'lend');
    const time = new Date(0).toISOString();
    await flood('ClockSetBack', { from: time, to: time });
    await server.head();
    await until(() => expect(lend).toHaveBeenCalled());
    lent = lend.mock.contexts.map(({ projection }) => projection.name);
  });

  test('go to a thread, and every answer is as fresh and as exact as before', async () => {
    expect(lent).toEqual(expect.arrayContaining(['runs', 'timeline', 'merkle-tree']));
    expect(lent).not.toContain('revisions');
    const apply = jest.spyOn(ViewWriter.prototype, 'take');
    const { id: run, lease } = await server.admin.requestRun({ agent, input: 'second', claim: true });
    const asOf = await server.head();
    const seen = async (at?: number) => ({
      status: (await server.admin.getRun({ run, asOf: at })).status,
      running: (await server.admin.listRuns({ status: 'running', asOf: at })).items.length,
      finished: (await server.admin.listEvents({ type: 'RunFinished', order: 'desc' })).items.length,
    });
    expect(await seen()).toEqual({ status: 'running', running: 1, finished: 1 });
    await server.admin.finishRun({ run, lease: lease!, outcome: 'completed' });
    expect(await seen()).toEqual({ status: 'completed', running: 0, finished: 2 });
    expect(await seen(asOf)).toMatchObject({ status: 'running', running: 1 });
    expect(apply.mock.contexts.map(({ projection }) => projection.name).filter((name) => lent.includes(name))).toEqual(
      [],
    );

    const before = await answers();
    await server.restart();
    expect(await answers()).toEqual(before);
  });

  test('go on by themselves when their thread dies', async () => {
    const commit = jest.spyOn(ThreadLoan.prototype, 'commit');
    await oneRun('second');
    await server.admin.listRuns();
    await oneRun('third');
    // It cannot parse this, and throws.
    commit.mock.contexts[0].worker.postMessage({ do: 'take', from: 0, lines: '{' });
    expect((await server.admin.listRuns()).items.map(({ input }) => input)).toEqual(['first', 'second', 'third']);
    const before = await answers();
    await server.stop();
    remove('views');
    await server.start();
    expect(await answers()).toEqual(before);
  });
});
