import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Served } from '../support/cli.js';
import { sql } from '../support/postgres-cluster.js';
import { describeWithPostgres } from '../support/postgres.js';
import { FaultyProxy } from '../support/proxy.js';
import { refusal, SHARED_KEY, type TestServer } from '../support/server.js';
import { until } from '../support/until.js';
import { useNodes } from './nodes.js';

const agent = 'invoices';

describeWithPostgres('a node whose database fails', (cluster) => {
  let [url, proxy, node] = [] as unknown as [string, FaultyProxy, TestServer];
  const nodes = useNodes();
  beforeEach(async () => {
    url = await cluster.createDatabase();
    proxy = await new FaultyProxy().start(url);
    node = await nodes.start(proxy.url);
    await node.admin.createAgent({ name: agent, config: { instructions: 'Pay what is due.' } });
  });
  afterEach(() => proxy.close());

  const runs = async () => (await node.admin.listRuns()).items;
  const readiness = async () => (await fetch(`${node.url}/readyz`)).status;

  test('answers 503 with Retry-After while it is away, and recovers by itself', async () => {
    await cluster.stop();
    for (const [method, path] of [
      ['GET', `/agents/${agent}/active`],
      ['GET', '/events'],
      ['POST', `/agents/${agent}/runs`],
    ] as const) {
      const { status, headers, body } = await node.http(method, path);
      expect([status, headers.get('retry-after'), body.code]).toEqual([503, '1', 'store-unavailable']);
    }
    expect([await readiness(), (await fetch(`${node.url}/healthz`)).status]).toEqual([503, 200]);

    await cluster.start();
    const { id } = await node.admin.requestRun({ agent });
    expect(await runs()).toMatchObject([{ id }]);
    expect(await readiness()).toBe(200);
  });

  test('settles a commit whose reply was lost, and answers as if nothing had happened', async () => {
    proxy.loseReplyTo = 'INSERT INTO revline_entries';
    const { id } = await node.admin.requestRun({ agent });
    expect(proxy.loseReplyTo).toBeUndefined();
    expect(await runs()).toMatchObject([{ id }]);
  });

  test('says that the outcome is unknown when it cannot find out, and the key then settles it', async () => {
    const request = () => node.admin.requestRun({ agent }, { idempotencyKey: 'once' });
    await sql(
      url,
      `CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1); RETURN NULL; END';
       CREATE TRIGGER slowly AFTER INSERT ON revline_entries EXECUTE FUNCTION slowly()`,
    );
    const first = refusal(request());
    await until(async () =>
      expect(await sql(url, "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).toHaveLength(1),
    );
    proxy.refusing = true;
    proxy.cut();
    expect(await first).toMatchObject({ status: 503, code: 'outcome-unknown' });

    proxy.refusing = false;
    const { id } = await until(request);
    expect(await runs()).toMatchObject([{ id }]);
  });

  test('acknowledges nothing that a full disk refused, and goes on reading', async () => {
    await sql(
      url,
      `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
       CREATE TRIGGER no_room AFTER INSERT ON revline_entries EXECUTE FUNCTION no_room()`,
    );
    expect((await refusal(node.admin.requestRun({ agent }))).code).toBe('store-unavailable');
    expect(await runs()).toEqual([]);
    await sql(url, 'DROP TRIGGER no_room ON revline_entries');
    await node.admin.requestRun({ agent });
    expect(await runs()).toHaveLength(1);
  });

  test.each([0, 5])(
    'serves nothing once the log has lost events that it served, with %i written since',
    async (since) => {
      const kept = await node.head();
      await node.admin.requestRun({ agent });
      proxy.refusing = true;
      proxy.cut();
      await sql(url, 'DELETE FROM revline_entries WHERE position > $1', [kept]);
      const fresh = await nodes.start(url);
      for (let run = 0; run < since; run++) await fresh.admin.requestRun({ agent });
      proxy.refusing = false;

      expect((await refusal(node.admin.listRuns())).status).toBe(503);
      await fresh.admin.requestRun({ agent });
      expect((await refusal(node.admin.requestRun({ agent }))).status).toBe(503);
      await expect(node.restart()).rejects.toThrow('--restored');
      await node.start({ restored: 'A standby was behind' });
      expect(await runs()).toHaveLength(since + 1);
    },
  );

  test('logs the cause, and never the password', async () => {
    const served = new Served();
    const env = { REVLINE_STORE: proxy.url, REVLINE_KEY: SHARED_KEY, REVLINE_ADMIN_TOKEN: 'unused' };
    try {
      await served.start([], env);
      proxy.refusing = true;
      proxy.cut();
      await until(() => expect(served.stderr).toContain('PostgreSQL failed'));
      expect(await served.stop()).toBe(0);
      const running = served.stdout + served.stderr;
      await expect(served.start([], env)).rejects.toThrow(
        'exited with 1: error: The PostgreSQL database cannot be used',
      );
      expect(running + served.stderr).not.toContain(new URL(url).password);
    } finally {
      await served.remove();
    }
  });
});
