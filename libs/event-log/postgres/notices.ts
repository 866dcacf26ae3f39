import { setTimeout as sleep } from 'node:timers/promises';
import type { Watcher } from '../event-log.js';
import type { Outage } from '../unavailable.js';
import type { Connection, Pool } from './pool.js';
import { lengthOf, NOW } from './sql.js';
import type { StoreClock } from './store-clock.js';

const CHANNEL = 'revline';
const GATHER_MILLISECONDS = 10;
const POLL_MILLISECONDS = 3000;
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
        connection.client.on('notification', ({ payload = '' }) => {
          const [length, workspace] = payload.split(' ');
          if (workspace !== undefined) watcher.moved(workspace, Number(length));
        });
        await connection.script(`LISTEN ${CHANNEL}`);
        // The poll shares the connection, and so also finds out when that has died in silence.
        for (; !signal.aborted; await this.pause(POLL_MILLISECONDS)) await this.poll(connection, watcher);
      } catch (error) {
        this.outage.failed(error);
      }
      this.connection?.discard();
      await this.pause(RECONNECT_MILLISECONDS);
    }
  }

  private async poll(connection: Connection, watcher: Watcher): Promise<void> {
    await this.clock.setBy(() => connection.rows<{ now: number }>(`SELECT ${NOW} AS now`));
    for (const { name, length } of await connection.rows<{ name: string; length: number }>(ALL_LENGTHS))
      watcher.moved(name, length);
  }

  private async pause(milliseconds: number): Promise<void> {
    await sleep(milliseconds, undefined, { signal: this.closing.signal }).catch(() => undefined);
  }
}
