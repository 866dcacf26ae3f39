import type { Store } from '../event-log.js';
import type { Outage } from '../unavailable.js';
import { PostgresLog } from './log.js';
import { Notices } from './notices.js';
import { Pool } from './pool.js';
import { prepareDatabase } from './schema.js';
import { NOW } from './sql.js';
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
