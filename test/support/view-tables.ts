import type Database from 'better-sqlite3';
import { DataSource } from 'typeorm';
import type { Projection } from '#libs/projection-runner/projection';

/** A view's tables in memory, and the one connection to them. */
export async function tablesInMemory({ entities }: Projection) {
  let db!: Database.Database;
  const source = await new DataSource({
    type: 'better-sqlite3',
    database: ':memory:',
    entities,
    synchronize: true,
    prepareDatabase: (opened) => void (db = opened),
  }).initialize();
  return { db, source };
}
