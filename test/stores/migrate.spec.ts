import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { EsdbLog } from '#libs/event-log/esdb/log';
import { Streams } from '#libs/event-log/esdb/streams';
import { putText } from '#libs/event-log/esdb/texts';
import { sealValue } from '#libs/event-log/format';
import { Outage } from '#libs/event-log/unavailable';
import { migrateBetween } from '../../apps/server/maintenance/migrate.js';
import { runCli } from '../support/cli.js';
import { EsdbStandIn } from '../support/esdb.js';
import { describeWithPostgres } from '../support/postgres.js';
import { sql } from '../support/postgres-cluster.js';
import { collect, type TestServer } from '../support/server.js';
import { useNodes } from './nodes.js';

const agent = 'invoices';
const migrate = (from: string, to: string) => collect(migrateBetween(from, to));

describeWithPostgres('revline migrate', (cluster) => {
  let [source, database, esdb, token] = [] as unknown as [TestServer, string, EsdbStandIn, string];
  const nodes = useNodes();

  beforeEach(async () => {
    [source, database] = [await nodes.start(undefined), await cluster.createDatabase()];
    esdb = await new EsdbStandIn().start();
    ({ token } = await source.admin.createWorkspace({ name: 'Büro' }));
    for (const client of [source.admin, source.clientFor(token, 'Büro')])
      await client.createAgent({ name: agent, config: { instructions: 'NUL \0 and 🧾.' } });
    await source.admin.forkRevision({ agent });
    await Promise.all(Array.from({ length: 150 }, (_, input) => source.admin.requestRun({ agent, input })));
  });
  afterEach(() => esdb.stop());

  async function everything(node: TestServer) {
    const of = async (client: Client) => [await client.listEvents({ limit: 1000 }), await client.getCheckpoint()];
    return [await of(node.admin), await of(node.clientFor(token, 'Büro'))];
  }

  async function eraseARun() {
    const [{ id: run }] = (await source.admin.listRuns({ status: 'queued' })).items as [{ id: string }];
    await source.admin.interruptRun({ run });
    await source.admin.eraseContent({ run, reason: 'It holds a secret.' });
  }

  test('carries every workspace through all three stores, with the same events, content and checkpoints', async () => {
    await eraseARun();
    const content = randomBytes(3_000_000);
    const { id: file } = await source.admin.uploadFile({ content });
    const before = JSON.stringify(await everything(source));
    await source.stop();
    const folder = join(source.data, 'back');

    const first = await runCli(['migrate', '--from', source.data], { env: { REVLINE_STORE: database } });
    expect(first).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^default: (\d+) events, \1 copied now\nBüro/),
    });
    expect(first.stdout).not.toContain(new URL(database).password);
    await migrate(database, esdb.url);
    await migrate(esdb.url, folder);

    for (const [store, options] of [[database], [esdb.url], [undefined, { data: folder }]] as const) {
      const node = await nodes.start(store, options);
      expect(JSON.stringify(await everything(node)) === before).toBe(true);
      expect(content.equals(await node.admin.downloadFile({ file }))).toBe(true);
      await node.stop();
    }
  });

  test('goes on where it was cut short, and no node starts on half a copy', async () => {
    const before = await everything(source);
    await source.stop();
    await (await nodes.start(database)).stop();
    await sql(
      database,
      'TRUNCATE revline_entries; ALTER TABLE revline_entries ADD CONSTRAINT cut CHECK (position < 100)',
    );
    await expect(migrate(source.data, database)).rejects.toThrow(/PostgreSQL failed.*"cut"/);
    await expect(nodes.start(database)).rejects.toThrow('unfinished migration');
    await expect(migrate(database, esdb.url)).rejects.toThrow('unfinished migration');

    await sql(database, 'ALTER TABLE revline_entries DROP CONSTRAINT cut');
    const [home] = await migrate(source.data, database);
    expect(home!.copied).toBeLessThan(home!.events);
    expect(await everything(await nodes.start(database))).toEqual(before);
  });

  test('a second run brings what is new, and takes out what was erased since', async () => {
    await source.stop();
    await migrate(source.data, database);
    await source.start();
    await eraseARun();
    await source.stop();
    const pieces = () => sql(database, `SELECT FROM revline_content WHERE piece LIKE '%"value":0}'`);
    expect(await pieces()).toHaveLength(1);
    expect(await migrate(source.data, database)).toMatchObject([{ copied: 2 }, { copied: 0 }]);
    expect(await pieces()).toHaveLength(0);
  });

  test('leaves behind a piece that no event names, as a crash on EventStoreDB makes', async () => {
    await source.stop();
    await migrate(source.data, esdb.url);
    const stray = sealValue('a stray secret');
    const streams = new Streams(esdb.url, new Outage('EventStoreDB', () => undefined));
    await putText(streams, `revline.piece-default-${stray.seal}`, stray.text);
    const stored = await new EsdbLog('default', streams).contents([stray.seal]).finally(() => streams.close());
    expect(stored.size).toBe(1);
    await migrate(esdb.url, database);
    expect(await sql(database, "SELECT FROM revline_content WHERE piece LIKE '%a stray secret%'")).toEqual([]);
  });

  test('refuses a source that is running, absent or the target, and a target that holds another log', async () => {
    await expect(migrate(source.data, database)).rejects.toThrow('Another Revline process');
    await source.stop();
    const absent = join(source.data, 'absent');
    await expect(migrate(absent, database)).rejects.toThrow('holds no log');
    expect(existsSync(absent)).toBe(false);
    await expect(migrate(esdb.url, database)).rejects.toThrow('holds no log');
    await expect(migrate(source.data, `${source.data}/`)).rejects.toThrow('the same place');
    await expect(migrate(source.data, 'postgress://user:hunter2@127.0.0.1/db')).rejects.toThrow(
      'begins with postgres://',
    );

    const other = await nodes.start(database);
    const before = await other.events();
    await expect(migrate(source.data, database)).rejects.toThrow('already holds other events');
    expect(await other.events()).toEqual(before);
  });

  test('notices a node that still writes to a shared source', async () => {
    const running = await nodes.start(database);
    const migration = migrateBetween(database, esdb.url);
    await migration.next();
    await running.admin.createAgent({ name: agent, config: { instructions: 'Too late.' } });
    await expect(migration.next()).rejects.toThrow('still being written to');
  });
});
