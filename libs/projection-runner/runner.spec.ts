import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { LogTail } from '#libs/event-log/tail';
import { ProjectionRunner } from './runner.js';

const rowCount = {
  name: 'rows',
  version: 1,
  entities: [{ name: 'rows', columns: { id: { type: 'integer', primary: true } } }],
  follows: () => true,
  open: ({ reading }) => ({ apply() {}, reader: () => reading.prepare('SELECT count(*) FROM rows').pluck().get() }),
};

test("another thread's commit does not come between the statements of a read", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'revline-runner-'));
  const runner = await ProjectionRunner.open(rowCount, { folder, tail: new LogTail({}), readyAt: 0 });
  const thread = new Database(runner.path);

  const counts = [runner.reader()];
  thread.exec('INSERT INTO rows VALUES (1)');
  counts.push(runner.reader());
  await Promise.resolve();
  counts.push(runner.reader());

  thread.close();
  await runner.close();
  rmSync(folder, { recursive: true });
  expect(counts).toEqual([0, 0, 1]);
});
