import type Database from 'better-sqlite3';
import type { DataSource } from 'typeorm';
import type { Projection } from './projection.js';

/**
 * TypeORM owns the schema. Rows go through prepared statements, which are synchronous and so cannot interleave. It is
 * loaded only here, since a warm start and a view's thread do without it.
 */
export async function createTables(database: string, { entities }: Projection): Promise<DataSource> {
  const { DataSource, EntitySchema } = await import('typeorm');
  return new DataSource({
    type: 'better-sqlite3',
    database,
    entities: entities.map((entity) => new EntitySchema(entity)),
    synchronize: true,
    prepareDatabase: (db: Database.Database) => void db.pragma('synchronous = NORMAL'),
  }).initialize();
}
