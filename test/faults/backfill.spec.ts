import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { canonical, decodeEntry } from '#libs/event-log/format';
import { runsView } from '#projections/runs/projection';
import { BACKFILL_BATCH, FAR_BEHIND } from '../../apps/server/platform/workspaces/backfill.js';
import { FaultyStore } from '../support/faulty-store.js';
import { refusal, useServer } from '../support/server.js';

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

/** The first read of a backfill from this position on, which is told by the size of its batch. */
function onBackfillRead(position: number, fault: () => Promise<void>) {
  store.faults.read = async (read, from, limit) => {
    if (from >= position && limit === BACKFILL_BATCH) {
      store.faults = {};
      await fault();
    }
    return read();
  };
}

let before: Awaited<ReturnType<typeof answers>>;

beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  await oneRun('first');
  const length = await store.log.length();
  const { event } = decodeEntry((await store.log.read(length - 1, 1))[0]);
  const filler = { ...event, type: 'CommandAcknowledged', version: 1, subject: 'workspace', data: {}, seals: {} };
  const entries = Array.from({ length: FAR_BEHIND }, (_, index) => canonical({ ...filler, position: length + index }));
  // Behind the server's back, so that it takes them in on the main thread, as a node does another's events.
  await store.log.append(length, entries, []);
  await oneRun('second');
  before = await answers();
  await server.stop();
});
afterEach(() => {
  store.faults = {};
  jest.restoreAllMocks();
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
  onBackfillRead(5000, () => new Promise((resolve) => (release = resolve)));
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
  onBackfillRead(5000, () => Promise.reject(new Error('The store is away')));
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
