import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import Database from 'better-sqlite3';
import { answers, questions } from '../answers.js';
import type { World } from '../step.js';

function using<Result>(file: string, work: (db: Database.Database) => Result) {
  const db = new Database(file, { fileMustExist: true });
  try {
    return work(db);
  } finally {
    db.close();
  }
}

function writeStateIn(data: string) {
  const rows = using(join(data, 'views/default/write-state.sqlite'), (db) =>
    db.prepare<[], string[]>('SELECT key, record FROM records ORDER BY key').raw().all(),
  );
  return rows.map(([key, record]) => [key, JSON.parse(record)]);
}

/** It must come before any rebuild, so that the state it compares with is the one that the commands made. */
export async function aLogWithoutContentGivesTheSameWriteState({ server }: World) {
  await server.stop();
  const data = join(server.data, 'without-content');
  for (const part of ['logs', 'key']) cpSync(join(server.data, part), join(data, part), { recursive: true });
  using(join(data, 'logs/default.sqlite'), (db) => db.exec('DELETE FROM content'));
  await server.start({ data });
  await server.stop();
  expect(writeStateIn(data)).toEqual(writeStateIn(server.data));
  await server.start();
}

export async function deletedViewsRebuildTheSameAnswers(world: World) {
  const { server } = world;
  const asked = questions(world);
  const read = async () => [await answers(world, asked), await server.events()];
  const before = await read();
  await server.stop();
  rmSync(join(server.data, 'views'), { recursive: true });
  await server.start();
  expect(await read()).toEqual(before);
}
