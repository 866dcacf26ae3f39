import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { sealValue } from '#libs/event-log/format';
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
  await log.close();
});
