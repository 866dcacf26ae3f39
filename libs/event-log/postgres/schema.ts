import { Table } from 'typeorm';
import type { Pool } from './pool.js';
import { STANDBY } from './sql.js';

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
  const connection = await pool.take();
  try {
    const [server] = await connection.rows<{ encoding: string }>(
      `SELECT current_setting('server_encoding') AS encoding, ${STANDBY}`,
    );
    if (server?.encoding !== 'UTF8')
      throw new Error(`its encoding is ${server?.encoding}. Create the database as UTF8`);

    // The lock ends with the transaction. One that was held by the session would stay behind in a pooler.
    await connection.script(
      "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext('revline schema'))",
    );
    for (const table of TABLES) await connection.runner.createTable(table.clone(), true);
    await connection.script('COMMIT');
  } finally {
    connection.discard();
  }
}
