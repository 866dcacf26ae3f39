import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import type { EventLog, Store } from '#libs/event-log/event-log';
import { sealValue } from '#libs/event-log/format';
import { sqliteStore } from '#libs/event-log/sqlite-log';
import { everyByteUnder } from '../support/files.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const SECRET = 'sk-live-4711-hunter2';
const agent = 'invoices';
const reason = 'A pasted key';

/** The real store, whose erasing can be broken off and whose reads of content can be held up. */
let erases: boolean;
let afterErasing: (() => void) | undefined;
let afterReading: (() => Promise<unknown>) | undefined;

function faultyStore(folder: string): Store {
  return {
    async open(workspace) {
      const log = await sqliteStore(folder).open(workspace);
      const [erase, contents] = [log.erase.bind(log), log.contents.bind(log)];
      return Object.assign<EventLog, Partial<EventLog>>(log, {
        erase: (seals) => (erases ? erase(seals).then(afterErasing) : Promise.reject(new Error('Broken off'))),
        async contents(seals) {
          const [read, holdUp] = [await contents(seals), afterReading];
          afterReading = undefined;
          await holdUp?.();
          return read;
        },
      });
    },
  };
}

const server = useServer({ store: faultyStore, logLevel: 'silent' });

async function endedRun(input: string) {
  const { id } = await server.admin.requestRun({ agent, input });
  return (await server.admin.interruptRun({ run: id })).id;
}

beforeEach(async () => {
  erases = true;
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
});

test('text that the store still holds is not served, and the next start clears it', async () => {
  const [run, other] = [await endedRun(SECRET), await endedRun('another')];
  erases = false;
  expect((await refusal(server.admin.eraseContent({ run, reason }))).code).toBe('erasure-unfinished');
  expect((await server.admin.getRun({ run })).input).toBeNull();
  // Only the latest erasure may be unfinished.
  expect(await server.appended(() => refusal(server.admin.eraseContent({ run: other, reason })))).toEqual([]);

  await server.restart();
  expect((await server.admin.getRun({ run })).input).toBeNull();
  expect(everyByteUnder(server.data).includes(SECRET)).toBe(true);
  erases = true;
  await server.restart();
  expect(everyByteUnder(server.data).includes(SECRET)).toBe(false);
});

test('an erasure that is held up by an earlier one says that it erased nothing', async () => {
  const [first, second, third] = [await endedRun('first'), await endedRun('second'), await endedRun(SECRET)];
  await server.admin.eraseContent({ run: first, reason });
  erases = false;
  expect((await refusal(server.admin.eraseContent({ run: second, reason }))).detail).toContain('is on record');
  expect((await server.admin.getRun({ run: second })).input).toBeNull();
  expect((await refusal(server.admin.eraseContent({ run: third, reason }))).detail).toContain('erased nothing');
  expect((await server.admin.getRun({ run: third })).input).toBe(SECRET);
});

test('an unfinished erasure is cleared by a start in which nobody asks for that workspace', async () => {
  const other = server.clientFor((await server.admin.createWorkspace({ name: 'other' })).token, 'other');
  await other.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  const { id: run } = await other.interruptRun({ run: (await other.requestRun({ agent, input: SECRET })).id });
  erases = false;
  await refusal(other.eraseContent({ run, reason }));
  await server.stop();
  expect(everyByteUnder(server.data).includes(SECRET)).toBe(true);

  erases = true;
  const cleared = new Promise<void>((resolve) => (afterErasing = resolve));
  await server.start();
  await cleared;
  await server.stop();
  expect(everyByteUnder(server.data).includes(SECRET)).toBe(false);
});

test('while a backup reads the log, only the erasure waits, and it ends when the backup does', async () => {
  const run = await endedRun(SECRET);
  const backup = new Database(join(server.data, 'logs/default.sqlite'), { readonly: true });
  backup.exec('BEGIN').prepare('SELECT count(*) FROM entries').get();
  let answered = false;
  const erasure = server.admin.eraseContent({ run, reason }).finally(() => (answered = true));
  await until(async () => expect((await server.admin.getRun({ run })).input).toBeNull());
  await endedRun('meanwhile');
  expect(answered).toBe(false);
  backup.close();
  await erasure;
  expect(everyByteUnder(server.data).includes(SECRET)).toBe(false);
});

test('a read that was in flight during an erasure does not serve or cache the text', async () => {
  const run = await endedRun(SECRET);
  await server.restart();
  afterReading = () => server.admin.eraseContent({ run, reason });
  expect((await server.admin.getRun({ run })).input).toBeNull();
  expect((await server.admin.getRun({ run })).input).toBeNull();
});

test('a page drops text that it had opened before the erasure came', async () => {
  const run = await endedRun(SECRET);
  for (let index = 0; index < 10; index++) await endedRun('other');
  await server.restart();
  await server.admin.listRuns({ limit: 8 });
  afterReading = () => server.admin.eraseContent({ run, reason });
  expect((await server.admin.listRuns()).items[0].input).toBeNull();
});

test('no file of SQLite holds any part of an erased piece, whatever its size and its neighbours', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'revline-test-'));
  const log = await sqliteStore(folder).open('default');
  const size = fc.oneof(
    { weight: 30, arbitrary: fc.integer({ min: 1, max: 30 }) },
    { weight: 10, arbitrary: fc.integer({ min: 200, max: 900 }) },
    { weight: 1, arbitrary: fc.integer({ min: 1000, max: 20_000 }) },
  );
  const pieces = fc
    .sample(fc.noBias(fc.tuple(size, fc.nat(2))), { seed: 1, numRuns: 4000 })
    .map(([marks, dice], id) => ({ id, doomed: id === 0 || dice === 0, ...sealValue(`<<${id}>>`.repeat(marks)) }));
  const marked = () => new Set(Array.from(everyByteUnder(folder).matchAll(/<<(\d+)>>/g), ([, id]) => Number(id)));

  for (let round = 0; round < 4; round++) {
    const written = pieces.slice(0, (round + 1) * 1000);
    for (let at = round * 1000; at < written.length; at += 25)
      await log.append(at / 25, ['{}'], pieces.slice(at, at + 25));
    // Half wait for a later round, by when their neighbours have been erased around them.
    const erased = written.filter(({ id, doomed }) => doomed && (id % 2 === 0 || round === 3));
    await log.erase(erased.map(({ seal }) => seal));
    const left = marked();
    expect(erased.filter(({ id }) => left.has(id)).map(({ id }) => id)).toEqual([]);
  }
  const kept = pieces.filter(({ doomed }) => !doomed);
  const stored = await log.contents(pieces.map(({ seal }) => seal));
  expect([stored.size, kept.every(({ seal, text }) => stored.get(seal) === text)]).toEqual([kept.length, true]);
  await log.close();
  rmSync(folder, { recursive: true });
}, 60_000);
