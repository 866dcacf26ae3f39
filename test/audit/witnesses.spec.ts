import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { Standing } from '../../apps/server/features/audit/witness-standing.js';
import { Witnesses } from '../../apps/server/features/audit/witnesses.js';
import { runCli } from '../support/cli.js';
import { EsdbStandIn } from '../support/esdb.js';
import { describeWithWitnesses } from '../support/litewitness.js';
import { metricsOf } from '../support/metrics.js';
import { ADMIN_TOKEN, ON_SQLITE, refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { useNodes } from '../stores/nodes.js';
import { CURRENT, exportTo, failing, inTime, naming, untilWitnesses } from './witnessing.js';

const config = { instructions: 'Pay.' };

describeWithWitnesses('real witnesses', (one, other) => {
  const server = useServer(ON_SQLITE);
  const nodes = useNodes();
  const { admin } = server;
  const create = (name: string) => admin.createAgent({ name, config });
  const exported = (name: string) => exportTo(join(server.data, name), admin);
  const lag = async (workspace: string) =>
    (await metricsOf(server))[`revline_witness_lag_events{workspace="${workspace}",witness="${one.name}"}`];

  async function witnessedByOne() {
    await one.admit(await admin.getWitnesses());
    await server.restart(naming(server, one.settings));
    await untilWitnesses(server, [CURRENT]);
  }

  test('a change is cosigned within 10 seconds, with no event, and the cosignature outlasts a restart', async () => {
    await witnessedByOne();
    await create('a');
    const size = (await server.head()) + 1;
    await server.clock.advance(2000);
    await until(async () => expect(await lag('default')).toBe(0));
    const note = await admin.getCheckpoint({ witnessed: true });
    expect(note).toMatch(/\n— one\.example\/w \S+\n$/);
    expect(note.startsWith(await admin.getCheckpoint())).toBe(true);

    await server.restart(naming(server, { ...one.settings, url: `${one.url}/nowhere` }));
    await server.pass(60_000);
    expect(await admin.getCheckpoint({ witnessed: true })).toBe(note);
    expect((await admin.getWitnesses()).witnesses).toMatchObject([{ ...CURRENT, size }]);
    expect(await server.head()).toBe(size - 1);
  });

  test('a node that has just opened the log answers with what it has had cosigned since', async () => {
    await one.admit(await admin.getWitnesses());
    // The wait is bounded in real time, which a busy machine may use up.
    const { setTimeout: later } = globalThis;
    const patient = (work, wait, ...rest) => later(work, work.name === '' && wait === 2000 ? 20_000 : wait, ...rest);
    jest.spyOn(globalThis, 'setTimeout').mockImplementation(patient as never);
    const { keep } = Standing.prototype;
    jest.spyOn(Standing.prototype, 'keep').mockImplementationOnce(async function (this: Standing, note) {
      await until(() => expect(asked).toHaveBeenCalled());
      return keep.call(this, note);
    });
    const asked = jest.spyOn(Witnesses.prototype, 'latestCosigned');
    await server.restart(naming(server, one.settings));
    expect(await admin.getCheckpoint({ witnessed: true })).toContain(await admin.getCheckpoint());
    jest.restoreAllMocks();
  });

  test('an export carries each witness as far as it came, and verify holds the log to it', async () => {
    await server.restart(naming(server, one.settings, other.settings));
    const log = await admin.getWitnesses();
    const unknown = failing('unknown-log', `the origin ${log.origin} and the key ${log.verifierKey}`);
    await untilWitnesses(server, [unknown, unknown]);
    expect((await refusal(admin.getCheckpoint({ witnessed: true }))).status).toBe(404);
    await expect((await exported('bare')).verify({ witnesses: [one.key] })).rejects.toThrow('no witness had cosigned');

    for (const witness of [one, other]) await witness.admit(log);
    const [, early] = await untilWitnesses(server, [CURRENT, CURRENT]);
    expect((await admin.getCheckpoint({ witnessed: true })).match(/^— /gm)).toHaveLength(3);
    await server.restart(naming(server, one.settings, { ...other.settings, url: `${other.url}/nowhere` }));
    await create('a');
    const [late] = await untilWitnesses(server, [CURRENT, { behind: 3 }]);
    expect(await admin.getCheckpoint({ witnessed: true })).toBe(late.checkpoint);

    const [out, env] = [join(server.data, 'out'), { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN }];
    const { verify, read } = await exportTo(out, admin);
    const flags = ['--key', log.verifierKey, '--witness', one.key, '--witness', other.key];
    const { stdout } = await runCli(['verify', out, ...flags]);
    expect(stdout).toContain(
      `up to event 5, even against a holder of the key: ${one.name} cosigned it at ${late.cosignedAt}`,
    );
    expect(stdout).toMatch(new RegExp(`up to event 2, .* at ${early.cosignedAt}.\nThat leaves 3 later events`));
    expect((await runCli(['witnesses'], { env })).stdout).toMatch(/other\.example\/w +3 events .* 3\n/);

    const [latest, earlier] = JSON.parse(String(read('witnessed.json'))).checkpoints;
    const withOnly = (item: object) =>
      verify({ witnesses: [other.key] }, { witnessed: Buffer.from(JSON.stringify({ checkpoints: [item] })) });
    const cosignature = /— other.*\n/.exec(earlier.checkpoint)![0];
    await expect(withOnly(latest)).rejects.toThrow('No checkpoint here is cosigned by other');
    await expect(withOnly({ ...earlier, proof: earlier.proof.toReversed() })).rejects.toThrow('does not begin with');
    await expect(withOnly({ ...latest, checkpoint: latest.checkpoint + cosignature })).rejects.toThrow('not match');
    await expect(verify({ witnesses: [log.verifierKey] })).rejects.toThrow("This is a log's key");

    const run = await admin.requestRun({ agent: 'a' });
    const ofRun = await exportTo(out, admin, run.id, true);
    await expect(ofRun.verify({ witnesses: [other.key] })).rejects.toThrow('only up to before this run');
  });

  test('after a restore the witness refuses the log, until it has a new origin', async () => {
    const copyLogs = async (from: string, to: string) => {
      await server.stop();
      rmSync(join(server.data, to), { recursive: true, force: true });
      cpSync(join(server.data, from), join(server.data, to), { recursive: true });
    };
    const [key, since] = [await admin.getVerifierKey(), Buffer.from(await admin.getCheckpoint())];
    await copyLogs('logs', 'backup');
    await server.start();
    await create('lost');
    await witnessedByOne();
    const witnessed = (await exported('before')).read('witnessed.json');
    await copyLogs('backup', 'logs');

    await server.start({ ...naming(server, one.settings), restored: 'The disk failed' });
    const refused = { size: 0, ...failing('refused', 'rightly so after the restore') };
    await untilWitnesses(server, [refused]);
    expect(readdirSync(join(server.data, 'checkpoints')).join()).toContain('.undone-');
    // It is now longer than what the witness saw, and well signed.
    await create('a');
    await server.restart(naming(server, one.settings));
    await untilWitnesses(server, [refused]);
    const rewritten = await exported('rewritten');
    await expect(rewritten.verify({ witnesses: [one.key] }, { witnessed })).rejects.toThrow('History was rewritten');

    const changed = await admin.changeOrigin();
    await untilWitnesses(server, [failing('unknown-log', changed.verifierKey)]);
    await one.admit(changed);
    await untilWitnesses(server, [CURRENT]);
    const { verify } = await exported('after');
    const verified = await verify({ witnesses: [one.key], since });
    expect(verified).toMatchObject({ since: 3, restores: [3], witnessed: [{ later: 0 }] });
    await expect(verify({ key, witnesses: [one.key] })).rejects.toThrow('under another origin');
  });

  test('a closed workspace is opened for a witness that is behind, and again once that knows it', async () => {
    const { token } = await admin.createWorkspace({ name: 'acme' });
    const log = await server.clientFor(token, 'acme').getWitnesses();
    await server.restart(naming(server, one.settings));
    await inTime(server, async () =>
      expect(await metricsOf(server)).toMatchObject({
        [`revline_witness_problem{workspace="acme",witness="${one.name}",problem="unknown-log"}`]: 1,
        revline_open_workspaces: 1,
      }),
    );
    expect(await lag('acme')).toBe(3);
    await one.admit(log);
    await inTime(server, async () => expect(await lag('acme')).toBe(0));
  });

  test('nodes that race at one witness each come to hold its cosignature', async () => {
    const store = new EsdbStandIn();
    await store.start();
    const pair = [];
    try {
      while (pair.length < 2) pair.push(await nodes.start(store.url, naming(server, one.settings)));
      await one.admit(await pair[0].admin.getWitnesses());
      for (const round of [1, 2, 3]) {
        await Promise.all(pair.map((node, at) => node.admin.createAgent({ name: `a${round}-${at}`, config })));
        await Promise.all(pair.map((node) => untilWitnesses({ clock: nodes.clock, admin: node.admin }, [CURRENT])));
      }
    } finally {
      for (const node of pair) await node.stop();
      await store.stop();
    }
  });
});
