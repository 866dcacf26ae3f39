import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { sealValue } from '#libs/event-log/format';
import { INDEXED_AT_ONCE } from '#libs/event-log/sqlite-content';
import { SqliteLog, sqliteStore } from '#libs/event-log/sqlite-log';
import { entries, eventLogContract } from './event-log.js';

const folder = mkdtempSync(join(tmpdir(), 'revline-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

describe('the contract', () => eventLogContract(async () => sqliteStore(folder)));

test('commits are synced in full, on a reopened file too', async () => {
  const FULL = 2;
  for (const at of [0, 1]) {
    const db = new Database(join(folder, 'synced.sqlite'));
    const log = new SqliteLog(db);
    await log.append(at, entries(at, 1), []);
    expect(db.pragma('journal_mode', { simple: true })).toBe('wal');
    expect(db.pragma('synchronous', { simple: true })).toBe(FULL);
    await log.close();
  }
});

test('an append that fills the file half way through writes nothing, and works once there is room', async () => {
  const db = new Database(join(folder, 'full.sqlite'));
  const log = new SqliteLog(db);
  await log.append(0, entries(0, 1), []);
  const [piece, many] = [sealValue('note'), entries(1, 500, 'x'.repeat(1000))];

  db.pragma('max_page_count = 30');
  await expect(log.append(1, many, [piece])).rejects.toMatchObject({ message: expect.stringContaining('full') });
  expect(await log.read(0, 1000)).toEqual(entries(0, 1));
  expect((await log.contents([piece.seal])).size).toBe(0);

  db.pragma('max_page_count = 100000');
  expect(await log.append(1, many, [piece])).toBe('ok');
  expect((await log.contents([piece.seal])).get(piece.seal)).toBe(piece.text);
  await log.close();
});

test('pieces are found, kept once and erased on both sides of the index, after a restart too', async () => {
  const open = () => new SqliteLog(new Database(join(folder, 'indexed.sqlite')));
  const pieces = Array.from({ length: 2 * INDEXED_AT_ONCE + 300 }, (_, index) => sealValue(index));
  // Alike in the bytes that the index keeps.
  pieces[1].seal = pieces[0].seal.slice(0, 12) + pieces[1].seal.slice(12);
  const seals = pieces.map(({ seal }) => seal);
  let log = open();
  for (let at = 0; at * 400 < pieces.length; at++) {
    await log.append(at, entries(at, 1), pieces.slice(at * 400, (at + 1) * 400));
    // The third restart comes while the first pieces are half indexed.
    if (at % 5 === 2) log = await log.close().then(open);
  }
  // As a migration sends them again.
  const erased = [pieces[0], pieces.at(-1)!].map(({ seal, text }) => ({ seal, text }));
  await log.erase(erased.map(({ seal }) => seal));
  const length = await log.length();
  await log.append(length, entries(length, 1), erased);

  const kept = pieces.slice(1, -1).map(({ seal, text }) => [seal, text]);
  expect([...(await log.contents(seals))]).toEqual(kept);
  log = await log.close().then(open);
  expect([...(await log.contents(seals))]).toEqual(kept);
  await log.close();
});
