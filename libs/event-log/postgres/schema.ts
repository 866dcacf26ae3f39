import { Table } from 'typeorm';
import type { Pool } from './pool.js';

const workspace = { name: 'workspace', type: 'text', collation: 'C', isPrimary: true };

/** Text and never jsonb, which would reorder keys and refuse an escaped NUL. */
const TABLES = [
  new Table({
    name: 'revline_entries',
    columns: [workspace, { name: 'position', type: 'bigint', isPrimary: true }, { name: 'entry', type: 'text' }],
  }),
  new Table({
    name: 'revline_content',
    columns: [workspace, { name: 'seal', type: 'bytea', isPrimary: true }, { name: 'piece', type: 'text' }],
  }),
];

/** Makes the tables where they are missing. Nodes may start at once. */
export async function prepareDatabase(pool: Pool): Promise<void> {
  const [server] = await pool.rows<{ encoding: string; standby: boolean }>(
    "SELECT current_setting('server_encoding') AS encoding, pg_is_in_recovery() AS standby",
  );
  if (server?.standby) throw new Error('it is a standby, whose answers may be stale. Name the primary');
  if (server?.encoding !== 'UTF8') throw new Error(`its encoding is ${server?.encoding}. Create the database as UTF8`);

  const connection = await pool.take();
  try {
    await connection.script("SELECT pg_advisory_lock(hashtext('revline tables'))");
    for (const table of TABLES) await connection.runner.createTable(table.clone(), true);
  } finally {
    connection.discard();
  }
}
