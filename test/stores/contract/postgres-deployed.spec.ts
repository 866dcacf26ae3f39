import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { sealValue } from '#libs/event-log/format';
import { StoreUnavailable } from '#libs/event-log/unavailable';
import { PgBouncer, pgbouncerProgram } from '../../support/pgbouncer.js';
import { describeWithPostgres } from '../../support/postgres.js';
import { PostgresCluster, sql } from '../../support/postgres-cluster.js';
import { until } from '../../support/until.js';
import { entries } from './event-log.js';
import { sharedStoreContract, useConnections } from './shared-store.js';

function describeIf(isInstalled: unknown, program: string, name: string, body: () => void) {
  if (!isInstalled) process.stderr.write(`Skipped, because ${program} is not installed: ${name}\n`);
  (isInstalled ? describe : describe.skip)(name, body);
}

describeWithPostgres('PostgreSQL as it is deployed', (cluster) => {
  describeIf(pgbouncerProgram, 'PgBouncer', 'behind PgBouncer in transaction mode', () => {
    const pooler = new PgBouncer();
    beforeAll(() => pooler.start(cluster.url));
    afterAll(() => pooler.stop());

    describe('the contract', () => sharedStoreContract(() => pooler.url));

    describe('on a new database', () => {
      const connect = useConnections();
      const standby = new PostgresCluster();
      let url: string;
      beforeEach(async () => void (url = new URL(new URL(await cluster.createDatabase()).pathname, pooler.url).href));
      afterEach(() => standby.remove());

      test('nodes start at once, hear of appends promptly, and leave nothing on a pooled session', async () => {
        const [one, other] = await Promise.all([connect(url), connect(url), connect(url)]);
        expect(await sql(url, "SELECT FROM pg_locks WHERE locktype = 'advisory'")).toEqual([]);
        const moved = jest.fn();
        other.watch!({ moved, missed: () => {} });
        const log = await one.open('default');
        await log.withTurn(() => log.append(0, entries(0, 1), [sealValue('private')]));
        // Each poll reports the log again. These would take 15 s at the pace that only backs up notices.
        await until(() => expect(moved.mock.calls.length).toBeGreaterThan(5));

        const left = `SELECT ARRAY(SELECT pg_listening_channels()) AS channels, current_setting('revline.pieces', true) AS pieces,
          current_setting('idle_in_transaction_session_timeout') AS timeout, pg_sleep(0.2)`;
        for (const [session] of await Promise.all(Array.from({ length: 10 }, () => sql(url, left)))) {
          expect(session.channels).not.toContain('revline');
          expect([session.pieces || '', session.timeout]).toEqual(['', '0']);
        }
      });

      test('a standby that takes the place of the primary gives no answer until it is promoted', async () => {
        const reasons: string[] = [];
        const log = await (await connect(url, (reason) => reasons.push(reason))).open('default');
        const piece = sealValue('private');
        await log.append(0, entries(0, 1), [piece]);
        await pooler.switchTo((await standby.follow(cluster)).url);
        for (const call of [
          () => log.length(),
          () => log.read(1, 10),
          () => log.pick([0]),
          () => log.contents([piece.seal]),
          () => log.withTurn(async () => {}),
          () => log.append(1, entries(1, 1), []),
        ])
          await expect(call()).rejects.toThrow(StoreUnavailable);
        expect(reasons[0]).toContain('it is a standby');
        await expect(connect(url)).rejects.toThrow('it is a standby');

        await sql(standby.url, 'SELECT pg_promote()');
        expect(await log.withTurn((length) => log.append(length!, entries(1, 1), []))).toBe('ok');
      });
    });
  });

  describeIf(existsSync('/usr/share/i18n/locales/de_DE'), "Debian's `locales`", 'with its messages in German', () => {
    const connect = useConnections();

    test('a refused append is known to have written nothing, and its content stays out of the server log', async () => {
      await cluster.stop();
      execFileSync('localedef', ['-i', 'de_DE', '-f', 'UTF-8', join(cluster.folder, 'de_DE.UTF-8')]);
      cluster.env = { LOCPATH: cluster.folder };
      Object.assign(cluster.settings, { lc_messages: 'de_DE.UTF-8', logging_collector: true, log_filename: 'all' });
      await cluster.start();
      const url = await cluster.createDatabase();
      const log = await (await connect(url)).open('default');
      await sql(url, 'ALTER TABLE revline_entries ADD CONSTRAINT no_room CHECK (position > 0)');

      const piece = sealValue('private');
      await expect(log.append(0, entries(0, 1), [piece])).rejects.toThrow(StoreUnavailable);
      const logged = () => readFileSync(join(cluster.folder, 'data/log/all'), 'utf8');
      await until(() => expect(logged()).toMatch(/FEHLER[^]*INSERT INTO revline_content/));
      expect(logged()).not.toContain(Buffer.from(piece.text).toString('base64'));
    });
  });
});
