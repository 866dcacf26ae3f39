import { copyFileSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { runsView } from '#projections/runs/projection';
import { startServer } from '../../apps/server/server.js';
import { FaultyStore } from '../support/faulty-store.js';
import { ON_SQLITE, refusal, TestServer, useServer } from '../support/server.js';

const store = new FaultyStore();
const server = useServer({ store: store.open, logLevel: 'silent' });
const agent = 'invoices';
const [LOG, RUNS, STATE] = ['logs/default.sqlite', 'views/default/runs.sqlite', 'views/default/write-state.sqlite'];
const path = (file: string) => join(server.data, file);
const inputs = async () => (await server.admin.listRuns()).items.map(({ input }) => input);
const readiness = async () => {
  const response = await fetch(`${server.url}/readyz`);
  return { status: response.status, ...((await response.json()) as object) };
};

function sql(file: string, statement: string) {
  const db = new Database(path(file));
  db.exec(statement);
  db.close();
}

/** Spoils each page that holds this text, and leaves the file's header, schema and checkpoint sound. */
function spoilPages(file: string, text: string) {
  const bytes = readFileSync(path(file));
  for (let page = 4096; page < bytes.length; page += 4096)
    if (bytes.subarray(page, page + 4096).includes(text)) bytes.fill(0xff, page, page + 4096);
  writeFileSync(path(file), bytes);
}

beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  await server.admin.requestRun({ agent, input: 'first' });
  await inputs();
  await server.stop();
});
afterEach(() => {
  store.faults = {};
  jest.restoreAllMocks();
});

describe('views', () => {
  test.each([
    ['is not a database', (file: string) => writeFileSync(path(file), 'garbage '.repeat(1000))],
    ['is cut short', (file: string) => writeFileSync(path(file), readFileSync(path(file)).subarray(0, 5000))],
    ['is of another version', (file: string) => sql(file, 'UPDATE checkpoint SET version = 0')],
    ['is ahead of the log', (file: string) => sql(file, 'UPDATE checkpoint SET length = 999')],
    ["is another program's", (file: string) => sql(file, 'DROP TABLE checkpoint; CREATE TABLE checkpoint (at)')],
    ["is another view's", (file: string) => copyFileSync(path('views/default/access.sqlite'), path(file))],
  ])('a file that %s is rebuilt', async (_, spoil) => {
    [RUNS, STATE].forEach(spoil);
    await server.start();
    expect(await inputs()).toEqual(['first']);
    expect(await server.admin.claimRun()).toMatchObject({ input: 'first' });
  });

  test('a start deletes the files of a view that no longer exists, and no others', async () => {
    const files = () => readdirSync(path('views/default'));
    const births = () => [RUNS, STATE].map((file) => statSync(path(file), { bigint: true }).birthtimeNs);
    const [kept, made] = [files(), births()];
    for (const suffix of ['', '-wal', '-shm']) writeFileSync(path(`views/default/wiring.sqlite${suffix}`), 'old');
    await server.start();
    await server.stop();
    expect([files(), births()]).toEqual([kept, made]);
  });

  test('the views of another log of the same length are rebuilt', async () => {
    const other = new TestServer(ON_SQLITE);
    await other.create();
    await other.admin.createAgent({ name: 'other', config: { instructions: 'x' } });
    await other.admin.requestRun({ agent: 'other' });
    await other.admin.listRuns();
    await other.stop();
    rmSync(path('views'), { recursive: true });
    renameSync(join(other.data, 'views'), path('views'));
    await other.destroy();
    await server.start();
    expect((await server.admin.listRuns()).items).toMatchObject([{ agent }]);
  });

  test('damage that shows only in a read stops the view, and a restart rebuilds it', async () => {
    spoilPages(RUNS, 'requestedBy');
    await server.start();
    expect(await refusal(inputs())).toMatchObject({ code: 'view-failed', detail: expect.stringContaining('damaged') });
    expect(await readiness()).toMatchObject({ status: 503, failed: ['runs'] });
    await server.restart();
    expect(await inputs()).toEqual(['first']);
  });

  test('damage that shows only in a decision rebuilds the write state', async () => {
    await server.start();
    const runs = await Promise.all(Array.from({ length: 60 }, () => server.admin.requestRun({ agent })));
    const run = runs.map(({ id }) => id).sort()[30];
    await server.stop();
    spoilPages(STATE, `${run} runs{"id"`);
    await server.start();
    expect((await refusal(server.admin.interruptRun({ run }))).status).toBe(503);
    expect(await server.admin.interruptRun({ run })).toMatchObject({ status: 'interrupted' });
  });

  test('a view that fails stops and says so, while commands and other views go on, and skips nothing', async () => {
    const { open } = runsView;
    let broken = true;
    jest.spyOn(runsView, 'open').mockImplementation((connections) => {
      const view = open(connections);
      const apply: typeof view.apply = (batch) => {
        view.apply(batch);
        if (broken) throw new Error('A fault in the view');
      };
      return { ...view, apply };
    });
    await server.start();
    await server.admin.requestRun({ agent, input: 'second' });
    expect(await refusal(inputs())).toMatchObject({ status: 503, code: 'view-failed' });
    broken = false;
    await server.admin.requestRun({ agent, input: 'third' });
    expect((await refusal(inputs())).code).toBe('view-failed');
    expect(await readiness()).toMatchObject({ status: 503, failed: ['runs'] });
    expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
    await server.admin.getActiveRevision({ agent });

    await server.restart();
    expect(await inputs()).toEqual(['first', 'second', 'third']);
  });

  test('after a failed read, a view catches up without waiting for a query', async () => {
    rmSync(path(RUNS));
    const failed = new Promise<void>((resolve) => {
      store.faults.read = (read, from, limit) =>
        from === 0 && limit > 1 ? (resolve(), Promise.reject(new Error('The store is away'))) : read();
    });
    await server.start();
    await failed;
    await sleep(100);
    expect(await readiness()).toMatchObject({ status: 503, failed: [], catchingUp: expect.arrayContaining(['runs']) });
    store.faults = {};
    while ((await readiness()).status !== 200) await sleep(100);
  }, 30_000);

  test('a view does not step over a gap in the log', async () => {
    sql(LOG, 'DELETE FROM entries WHERE position = 1');
    rmSync(path(RUNS));
    await server.start();
    expect((await refusal(inputs())).code).toBe('view-failed');
  });
});

describe('a start is refused', () => {
  const changeLast = (field: string, value: string) =>
    `UPDATE entries SET entry = json_set(entry, '$.${field}', ${value}) WHERE position = (SELECT max(position) FROM entries)`;

  test.each([
    ['an unknown type of event', changeLast('type', "'RunTeleported'"), /RunTeleported.*Upgrade/],
    ['an unknown version of an event', changeLast('version', '99'), /version 99.*Upgrade/],
    [
      'an unknown format',
      "UPDATE entries SET entry = json_set(entry, '$.data.format', 2) WHERE position = 0",
      /format 2.*Upgrade/,
    ],
    ['a gap', "DELETE FROM entries WHERE entry LIKE '%TokenIssued%'", /position 2 is missing/],
  ])('by a log with %s', async (_, change, message) => {
    sql(LOG, change);
    rmSync(path('views'), { recursive: true });
    await expect(server.start()).rejects.toThrow(message);
  });

  test('with a wrong, short or missing key, and works again with the right one', async () => {
    expect(statSync(path('key')).mode & 0o077).toBe(0);
    const key = readFileSync(path('key'), 'utf8').trim();
    await expect(server.start({ key: 'k'.repeat(32) })).rejects.toThrow(/another key/);
    await expect(server.start({ key: 'k'.repeat(31) })).rejects.toThrow(/at least 32/);
    rmSync(path('key'));
    await expect(server.start()).rejects.toThrow(/no key/);
    await server.start({ key });
    expect(await inputs()).toEqual(['first']);
  });

  test('while another server has the folder', async () => {
    await server.start();
    await expect(startServer({ data: server.data, port: 0, host: '127.0.0.1' })).rejects.toThrow(/Another Revline/);
    expect(await inputs()).toEqual(['first']);
  });
});
