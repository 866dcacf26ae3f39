import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Watcher } from '../event-log.js';
import type { Outage } from '../unavailable.js';
import type { Connection, Pool } from './pool.js';
import { lengthOf, NOW, STANDBY } from './sql.js';
import type { StoreClock } from './store-clock.js';

const CHANNEL = 'revline';
const PROBE_CHANNEL = 'revline_probe';
const PROBE_MILLISECONDS = 500;
const GATHER_MILLISECONDS = 10;
const POLL_MILLISECONDS = 3000;
const POLL_WITHOUT_NOTICES_MILLISECONDS = 250;
const RECONNECT_MILLISECONDS = 500;

/** Steps through the primary key from one workspace to the next, so its cost does not grow with their logs. */
const ALL_LENGTHS = `
  WITH RECURSIVE logs (name) AS (
    SELECT min(workspace) FROM revline_entries
    UNION ALL
    SELECT (SELECT min(workspace) FROM revline_entries WHERE workspace > name) FROM logs WHERE name IS NOT NULL
  )
  SELECT name, ${lengthOf('name')}::float8 AS length FROM logs WHERE name IS NOT NULL`;

/** Tells other nodes that a log has moved, and hears the same from them. A poll makes up for notices that are lost. */
export class Notices {
  private readonly unsent = new Map<string, number>();
  private readonly closing = new AbortController();
  private sending: Promise<void> | undefined;
  private listening: Promise<void> | undefined;
  private connection: Connection | undefined;

  constructor(
    private readonly pool: Pool,
    private readonly clock: StoreClock,
    private readonly outage: Outage,
  ) {}

  /** After the commit and not in it: NOTIFY holds one lock for the whole server until its transaction is on disk. */
  announce(workspace: string, length: number): void {
    this.unsent.set(workspace, length);
    this.sending ??= this.send();
  }

  watch(watcher: Watcher): void {
    this.listening = this.listen(watcher);
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.connection?.discard();
    await Promise.all([this.sending, this.listening]);
  }

  private async send(): Promise<void> {
    while (this.unsent.size > 0) {
      const notices = [...this.unsent].map(([workspace, length]) => `${length} ${workspace}`);
      this.unsent.clear();
      await this.pool
        .rows('SELECT pg_notify($1, notice) FROM unnest($2::text[]) AS notice', [CHANNEL, notices])
        .catch(() => undefined);
      await this.pause(GATHER_MILLISECONDS);
    }
    this.sending = undefined;
  }

  private async listen(watcher: Watcher): Promise<void> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      try {
        const connection = (this.connection = await this.pool.take());
        const hears = await this.hearsNotices(connection);
        connection.client.on('notification', ({ channel, payload = '' }) => {
          const [length, workspace] = payload.split(' ');
          if (channel === CHANNEL && workspace !== undefined) watcher.moved(workspace, Number(length));
        });
        await connection.script(`UNLISTEN ${PROBE_CHANNEL}; ${hears ? `LISTEN ${CHANNEL}` : ''}`);
        const interval = hears ? POLL_MILLISECONDS : POLL_WITHOUT_NOTICES_MILLISECONDS;
        // The poll shares the connection, and so also finds out when that has died in silence.
        for (; !signal.aborted; await this.pause(interval)) await this.poll(connection, watcher);
      } catch (error) {
        this.outage.failed(error);
      }
      this.connection?.discard();
      await this.pause(RECONNECT_MILLISECONDS);
    }
  }

  /** Behind a pooler in transaction mode it does not, and a LISTEN would stay on a session that others go on to use. */
  private async hearsNotices(connection: Connection): Promise<boolean> {
    const probe = randomUUID();
    const heard = new Promise<boolean>((resolve) => {
      connection.client.on('notification', ({ payload }) => payload === probe && resolve(true));
    });
    await connection.script(`LISTEN ${PROBE_CHANNEL}`);
    await this.pool.rows('SELECT pg_notify($1, $2)', [PROBE_CHANNEL, probe]);
    return Promise.race([heard, this.pause(PROBE_MILLISECONDS).then(() => false)]);
  }

  private async poll(connection: Connection, watcher: Watcher): Promise<void> {
    await this.clock.setBy(() => connection.rows<{ now: number }>(`SELECT ${NOW} AS now, ${STANDBY}`));
    for (const { name, length } of await connection.rows<{ name: string; length: number }>(ALL_LENGTHS))
      watcher.moved(name, length);
  }

  private async pause(milliseconds: number): Promise<void> {
    await sleep(milliseconds, undefined, { signal: this.closing.signal }).catch(() => undefined);
  }
}
