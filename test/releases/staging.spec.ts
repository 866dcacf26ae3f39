import { Webhook } from 'standardwebhooks';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { eventually, HeldRun } from '../support/gateway.js';
import { refusal, useServer } from '../support/server.js';

// Nothing fails in these tests, so no alert is ever sent to either.
const alerts = {
  mail: { host: '127.0.0.1', from: 'revline@example.com' },
  alertEndpoints: { tickets: { url: 'http://127.0.0.1/tickets', secretEnv: 'TICKET_SECRET' } },
};
process.env.TICKET_SECRET = `whsec_${Buffer.alloc(24).toString('base64')}`;
const crm = useCrm({}, alerts);
const server = useServer({ config: crm.config });
const [agent, copy] = ['refunds', 'refunds-staging'];
const config = { instructions: 'Help.', tools: ['crm.refund', 'crm.delete_customer'], queues: ['orders'] };
const settings = { concurrency: 3, patienceSeconds: 60, recordFixtures: true, assistantAccess: true };
const recipients = { email: 'ops@example.com', endpoint: 'tickets' };
const change = (name: string, changes: object) =>
  server.admin.forkRevision({ agent: name, config: { ...config, ...changes }, activate: true });

beforeEach(async () => {
  const { admin } = server;
  await admin.createQueue({ name: 'orders' });
  await admin.createAgent({ name: agent, config: { instructions: 'First.' } });
  await change(agent, {});
  await admin.changeSettings({ agent, ...settings });
  await admin.setAlertRecipients({ agent, ...recipients });
  await admin.setRunAs({ agent, member: 'admin' });
  await admin.acknowledgeTools({ agent, tools: ['crm.delete_customer'] });
  await admin.promoteAgent({ agent });
  await (await server.member('editor-1', 'editor')).createStagingCopy({ agent, name: copy });
});

describe('a staging copy', () => {
  test('inherits the active configuration, fixture recording and the concurrency limit', async () => {
    const { admin } = server;
    const { hash } = await admin.getActiveRevision({ agent });
    expect(await admin.getActiveRevision({ agent: copy })).toMatchObject({ number: 1, hash, config });
    expect((await admin.listStagingCopies({ agent })).items).toMatchObject([
      { name: copy, stagingOf: agent, settings: { recordFixtures: true, concurrency: 3 } },
    ]);
  });

  test('resets dry run, assistant access, alerts, tickets, run-as, the acknowledgment and patience', async () => {
    const { admin } = server;
    expect(await admin.getAgent({ agent: copy })).toMatchObject({
      mode: 'dry-run',
      runAs: null,
      createdBy: 'editor-1',
      acknowledged: [],
      settings: { assistantAccess: false, patienceSeconds: 3600 },
    });
    expect(await admin.getAlertRecipients({ agent: copy })).toEqual({ email: null, endpoint: null });
    expect((await refusal(admin.promoteAgent({ agent: copy }))).code).toBe('acknowledgment-required');
  });

  test('has its own webhook secrets', async () => {
    const hookOf = (name: string) => server.admin.createTrigger({ agent: name, kind: 'webhook' });
    const [production, own] = [await hookOf(agent), await hookOf(copy)];
    const deliver = async (secret = '') => {
      const now = new Date(server.clock.now());
      const signature = new Webhook(secret).sign('one', now, '{}');
      const headers = { 'webhook-id': 'one', 'webhook-timestamp': String(+now / 1000), 'webhook-signature': signature };
      return (await fetch(server.url + own.path, { method: 'POST', headers, body: '{}' })).status;
    };
    expect([await deliver(production.secret), await deliver(own.secret)]).toEqual([401, 202]);
  });

  test('has its own gateway access', async () => {
    const start = (name: string) => HeldRun.of(server.admin.requestRun({ agent: name, claim: true }));
    const [production, own] = [await start(agent), await start(copy)];
    expect(await own.call('crm.refund')).toMatchObject({ status: 'simulated' });
    const gateway = { url: production.claim.gateway.url, token: own.claim.gateway.token };
    await expect(HeldRun.of({ gateway })).rejects.toMatchObject({ code: 401 });
  });

  test('fires no schedule and takes no case', async () => {
    const { admin } = server;
    for (const name of [copy, agent]) await admin.createSchedule({ agent: name, cron: '* * * * *' });
    await admin.createTrigger({ agent: copy, kind: 'case', queue: 'orders', inDryRun: true });
    await admin.addCase({ queue: 'orders', input: 7 });
    await server.clock.advance(60_000);
    await eventually(async () => (await admin.listRuns({ agent })).items.length);
    expect(await admin.claimRun({ agents: [copy] })).toBeNull();
  });
});

describe('a deploy', () => {
  test("makes a new active revision, and touches none of production's wiring but an orphaned trigger", async () => {
    const { admin } = server;
    await admin.createTrigger({ agent, kind: 'case', queue: 'orders' });
    await admin.changeSettings({ agent: copy, concurrency: 9 });
    const { hash } = await change(copy, { queues: [] });
    const before = await admin.getAgent({ agent });
    const deployed = { agent, number: 3, state: 'active', hash, deployedFrom: { copy, revision: 2 } };
    expect(await server.http('POST', `/agents/${copy}/deploy`)).toMatchObject({ status: 201, body: deployed });
    expect(await admin.getAgent({ agent })).toEqual({ ...before, activeRevision: 3 });
    expect(await admin.getAlertRecipients({ agent })).toEqual(recipients);
    expect((await admin.listTriggers({ agent })).items).toMatchObject([{ enabled: false }]);
    expect(await server.http('POST', `/agents/${copy}/deploy`)).toMatchObject({ status: 200, body: deployed });
  });

  test('is refused once production has moved by other means, until it names what it replaces', async () => {
    const deploy = (replaces?: number) => server.admin.deployStagingCopy({ agent: copy, replaces });
    for (const title of ['One', 'Two']) await change(copy, { title }).then(() => deploy());
    await server.admin.rollBack({ agent });
    expect(await refusal(deploy())).toMatchObject({ code: 'draft-outdated', diff: [{ field: 'title' }] });
    expect((await refusal(deploy(4))).code).toBe('active-changed');
    expect(await deploy(3)).toMatchObject({ number: 5 });
    expect((await refusal(server.admin.deployStagingCopy({ agent }))).code).toBe('not-a-copy');
  });

  test('needs the review that activations in the copy do not, and a token that sees production', async () => {
    const { admin } = server;
    await admin.changePolicy({ requireReview: true });
    const { number: revision, hash } = await change(copy, { title: 'New' });
    expect((await refusal(admin.deployStagingCopy({ agent: copy }))).code).toBe('review-required');
    const reviewer = await server.member('ops-1', 'operator', [copy]);
    await reviewer.approveRevision({ agent: copy, revision, hash });
    expect((await refusal(reviewer.deployStagingCopy({ agent: copy }))).status).toBe(403);
    expect(await admin.deployStagingCopy({ agent: copy })).toMatchObject({ savedBy: ['admin'], approvedBy: 'ops-1' });
  });
});
