import { Table } from 'typeorm';
import type { Store } from '../event-log.js';
import type { Outage } from '../unavailable.js';
import { PostgresLog } from './log.js';
import { Notices } from './notices.js';
import { Pool } from './pool.js';
import { NOW, STANDBY } from './sql.js';
import { StoreClock } from './store-clock.js';

const CONNECTIONS_IN_A_POOL = 8;

export async function postgresStore(url: string, outage: Outage): Promise<Store> {
  const pools: Pool[] = [];
  const closePools = (): Promise<unknown> => Promise.all(pools.map((pool) => pool.close()));
  const connect = async (): Promise<Pool> => {
    const pool = await Pool.connect(url, CONNECTIONS_IN_A_POOL, outage);
    pools.push(pool);
    return pool;
  };
  try {
    // A turn reads while it holds its connection, so with one pool, turns could take them all and wait for ever.
    const [reading, writing] = [await connect(), await connect()];
    await prepareDatabase(writing);
    const clock = new StoreClock();
    await clock.setBy(() => reading.rows<{ now: number }>(`SELECT ${NOW} AS now`));
    const notices = new Notices(reading, clock, outage);
    return {
      clock,
      open: (workspace) => Promise.resolve(new PostgresLog(workspace, { reading, writing, notices, clock, outage })),
      watch: (watcher) => notices.watch(watcher),
      close: async () => {
        outage.silence();
        await notices.close();
        await closePools();
      },
    };
  } catch (error) {
    await closePools();
    const { message, code } = error as NodeJS.ErrnoException;
    // eslint-disable-next-line preserve-caught-error -- The driver's error may carry the URL, with its password.
    throw new Error(`The PostgreSQL database cannot be used: ${message || code}. Check the store's URL.`);
  }
}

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
async function prepareDatabase(pool: Pool): Promise<void> {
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
