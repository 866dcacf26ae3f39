import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { EsdbStandIn } from '../support/esdb.js';
import { metricsOf } from '../support/metrics.js';
import { describeWithPostgres } from '../support/postgres.js';
import { refusal, type TestServer } from '../support/server.js';
import { until } from '../support/until.js';
import { delivery } from '../support/webhook.js';
import { useNodes } from './nodes.js';

const agent = 'invoices';
const config = { instructions: 'Pay what is due.' };

function twoNodesOn(newStore: () => Promise<string>, ticks: number) {
  const nodes = useNodes();

  async function pair() {
    const store = await newStore();
    const [one, other] = [await nodes.start(store), await nodes.start(store)];
    await one.admin.createAgent({ name: agent, config });
    return [one, other] as const;
  }

  test('nodes that start at once found one workspace, with one admin token', async () => {
    const store = await newStore();
    const all = await Promise.all([1, 2, 3].map(() => nodes.start(store, { adminToken: undefined })));
    const files = all.map(({ data }) => join(data, 'admin-token')).filter((file) => existsSync(file));
    expect(files).toHaveLength(1);
    for (const node of all) {
      const { items } = await node.clientFor(readFileSync(files[0]!, 'utf8').trim()).listEvents();
      expect(items.map(({ entry }) => entry.type)).toEqual(['LogStarted', 'MemberAdded', 'TokenIssued']);
    }
  });

  test('a node with another key, or with none, does not start', async () => {
    const store = await newStore();
    await nodes.start(store);
    await expect(nodes.start(store, { key: 'another-key-'.repeat(3) })).rejects.toThrow('made with another key');
    await expect(nodes.start(store, { key: undefined })).rejects.toThrow('needs REVLINE_KEY');
  });

  test("a release has one tag on both, and a wait on one ends with the other's change", async () => {
    const [one, other] = await pair();
    const path = `/agents/${agent}/release`;
    const tag = (await one.http('GET', path)).headers.get('etag')!;
    const began = nodes.clock.whenAskedFor(47_000);
    const waiting = other.http('GET', `${path}?waitSeconds=47`, undefined, { 'if-none-match': tag });
    await began;
    await one.admin.pauseAgent({ agent });
    expect((await waiting).body.paused).toBe(true);
    await other.admin.resumeAgent({ agent });
    expect((await one.http('GET', path, undefined, { 'if-none-match': tag })).status).toBe(304);
  });

  test('a token, its revocation, a rollback and an erasure hold on the other node once they are answered', async () => {
    const [one, other] = await pair();
    const member = other.clientFor((await one.admin.addMember({ name: 'ops-1', role: 'operator' })).token);
    await member.forkRevision({ agent, config: { instructions: 'Pay everything.' }, activate: true });
    await one.admin.rollBack({ agent });
    expect((await member.getActiveRevision({ agent })).number).toBe(1);
    const { id: run, revision, lease } = await member.requestRun({ agent, input: 'a pasted secret', claim: true });
    expect(revision).toBe(1);

    await one.admin.finishRun({ run, lease: lease!, outcome: 'completed' });
    expect((await member.getRun({ run })).input).toBe('a pasted secret');
    await one.admin.eraseContent({ run, reason: 'It holds a secret.' });
    expect((await member.getRun({ run })).input).toBeNull();

    const [token] = (await one.admin.listTokens({ member: 'ops-1' })).items;
    await one.admin.revokeToken({ member: 'ops-1', id: token!.id });
    expect((await refusal(member.getRun({ run }))).status).toBe(401);
    expect(await one.admin.getCheckpoint()).toBe(await other.admin.getCheckpoint());
  });

  test('one key makes one run, and each run goes to one worker, whichever nodes are asked', async () => {
    const both = await pair();
    const onBoth = <Answer>(count: number, call: (node: TestServer, index: number) => Promise<Answer>) =>
      Promise.all(both.flatMap((node) => Array.from({ length: count }, (_, index) => call(node, index))));
    const runs = await onBoth(10, ({ admin }, index) => admin.requestRun({ agent }, { idempotencyKey: `${index}` }));
    const ids = [...new Set(runs.map(({ id }) => id))];
    expect(ids).toHaveLength(10);
    const claims = await onBoth(10, ({ admin }) => admin.claimRun());
    expect(claims.flatMap((claim) => claim?.id ?? []).sort()).toEqual(ids.sort());
  });

  test('a delivery that reaches both nodes at once makes one run', async () => {
    const [one, other] = await pair();
    const hook = await one.admin.createTrigger({ agent, kind: 'webhook' });
    const signed = delivery(hook, 'msg_1', '{}', nodes.clock.now());
    const answers = await Promise.all([other, one, other, one].map(({ admin }) => admin.deliverWebhook(signed)));
    expect((await other.admin.listRuns()).items).toHaveLength(1);
    expect(new Set(answers.map(({ run }) => run)).size).toBe(1);
  });

  test('a claim that waits on one node gets a run that is requested on the other', async () => {
    const [one, other] = await pair();
    const waiting = other.admin.claimRun({ waitSeconds: 30 });
    await other.admin.claimRun();
    const { id } = await one.admin.requestRun({ agent });
    expect((await waiting)?.id).toBe(id);
  });

  test(`${ticks} ticks make ${ticks} runs`, async () => {
    const [one, other] = await pair();
    const { id: schedule } = await one.admin.createSchedule({ agent, cron: '* * * * *', overlap: 'allow' });
    const nextTick = async ({ admin }: TestServer) =>
      Date.parse((await admin.getSchedule({ agent, schedule })).nextTick!);
    for (let tick = 0; tick < ticks; tick++) {
      // Both nodes know of the next tick by now, so both go for it.
      await until(async () => {
        for (const node of [one, other]) expect(await nextTick(node)).toBe(nodes.clock.now() + 60_000);
      });
      await nodes.clock.advance(60_000);
    }
    await until(async () => expect(await nextTick(one)).toBeGreaterThan(nodes.clock.now()));
    await one.stop();
    expect((await other.admin.listRuns({ source: 'schedule', limit: 1000 })).items).toHaveLength(ticks);
  });

  test('a node fires the schedule of a workspace that it never served, once the node that did is gone', async () => {
    const [one, other] = await pair();
    const { token } = await one.admin.createWorkspace({ name: 'acme' });
    const acme = one.clientFor(token, 'acme');
    await acme.createAgent({ name: agent, config });
    await acme.createSchedule({ agent, cron: '0 12 * * *' });
    await one.stop();

    await nodes.clock.advance(3 * 3_600_000);
    await until(async () => {
      await nodes.clock.advance(1000);
      expect(await metricsOf(other)).toMatchObject({ 'revline_waiting_runs{workspace="acme"}': 1 });
    });
  });
}

describeWithPostgres('two nodes on PostgreSQL', (cluster) => twoNodesOn(() => cluster.createDatabase(), 100));

describe('two nodes on a stand-in for EventStoreDB', () => {
  let server: EsdbStandIn;
  beforeEach(async () => void (server = await new EsdbStandIn().start()));
  twoNodesOn(async () => server.url, 10);
  afterEach(() => server.stop());
});
