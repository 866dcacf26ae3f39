import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { sealValue } from '#libs/event-log/format';
import { StoreUnavailable } from '#libs/event-log/unavailable';
import { describeWithPostgres } from '../../support/postgres.js';
import { sql } from '../../support/postgres-cluster.js';
import { FaultyProxy } from '../../support/proxy.js';
import { until } from '../../support/until.js';
import { entries } from './event-log.js';
import { sharedStoreContract, useConnections } from './shared-store.js';

describeWithPostgres('PostgreSQL', (cluster) => {
  describe('the contract', () => sharedStoreContract(() => cluster.url));

  describe('on a new database', () => {
    let url: string;
    let proxy: FaultyProxy;
    const connect = useConnections();
    const node = async (at = url) => (await connect(at)).open('default');
    beforeEach(async () => {
      url = await cluster.createDatabase();
      proxy = await new FaultyProxy().start(url);
    });
    afterEach(() => proxy.close());

    test('nodes that take turns never meet a conflict, and go round in order', async () => {
      const logs = await Promise.all([node(), node(), node()]);
      const waiting = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
      const writers: number[] = [];
      const write = async (index: number, length = 0) => {
        if (length < 9) await until(async () => expect(await sql(url, waiting)).toHaveLength(2));
        writers.push(index);
        expect(await logs[index]!.append(length, entries(length, 1), [])).toBe('ok');
      };
      await Promise.all(
        logs.map(async (log, index) => {
          for (let round = 0; round < 4; round++) await log.withTurn((length) => write(index, length));
        }),
      );
      expect(writers.slice(3)).toEqual(writers.slice(0, 9));
    });

    test('a node that freezes in its turn loses it, and then cannot overwrite what followed', async () => {
      const [frozen, other] = [await node(), await node()];
      await frozen.withTurn(async () => {
        expect(await other.withTurn(() => other.append(0, entries(0, 1, 'other'), []))).toBe('ok');
        expect(await frozen.append(0, entries(0, 1), [])).toBe('unknown');
        expect(await frozen.append(0, entries(0, 1), [])).toBe('conflict');
      });
    });

    test('an append whose reply is lost is unknown, and a resend settles it', async () => {
      const log = await node(proxy.url);
      proxy.loseReplyTo = 'INSERT INTO revline_entries';
      expect(await log.withTurn(() => log.append(0, entries(0, 2), []))).toBe('unknown');
      expect(await log.append(0, entries(0, 2), [])).toBe('ok');
      expect(await log.read(0, 10)).toEqual(entries(0, 2));
    });

    test('an append that the database refuses half way writes nothing, and its text stays out of the reason', async () => {
      const reasons: string[] = [];
      const log = await (await connect(url, (reason) => reasons.push(reason))).open('default');
      await sql(url, "ALTER TABLE revline_content ADD CONSTRAINT no_room CHECK (piece = '')");
      await expect(log.append(0, entries(0, 2), [sealValue('private')])).rejects.toThrow(StoreUnavailable);
      expect(await log.length()).toBe(0);
      expect(reasons).toEqual([expect.stringMatching(/^PostgreSQL failed: .*"no_room"$/)]);
    });

    test('a poll finds an append whose notice was lost', async () => {
      const moved = jest.fn();
      (await connect(url)).watch!({ moved, missed: () => {} });
      await sleep(100);
      await sql(url, "INSERT INTO revline_entries VALUES ('quiet', 0, '{}')");
      await until(() => expect(moved).toHaveBeenCalledWith('quiet', 1));
    });

    test("the clock is the database's, whatever this machine's says", async () => {
      const now = Date.now();
      const wrong = jest.spyOn(Date, 'now').mockReturnValue(now - 86_400_000);
      const { clock } = await connect(url).finally(() => wrong.mockRestore());
      expect(Math.abs(clock!.now() - now)).toBeLessThan(3_600_000);
    });

    test('a database that cannot be used says why, and never quotes the password', async () => {
      await sql(url, "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'");
      const wrongPassword = Object.assign(new URL(url), { password: 'hunter2' }).href;
      for (const [given, reason] of [
        [new URL('latin', url).href, 'Create the database as UTF8'],
        [new URL('absent', url).href, 'database "absent" does not exist'],
        [wrongPassword, 'password authentication failed'],
        [wrongPassword.replace(/:\d+\//, ':port/'), 'Invalid URL'],
      ]) {
        const { message } = await connect(given!).catch((error) => error);
        expect(message).toContain(reason);
        expect(message).not.toMatch(new RegExp(`hunter2|${new URL(url).password}`));
      }
    });
  });
});
