import { beforeEach, expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { eventually, HeldRun } from '../support/gateway.js';
import { refusal, useServer } from '../support/server.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const agent = 'refunds';
const using = (...tools: string[]) => ({ instructions: 'Help.', tools });
const start = () => HeldRun.of(server.admin.requestRun({ agent, claim: true }));
const promote = () => server.admin.promoteAgent({ agent });

beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config: using('crm.find_customer', 'crm.refund', 'Read') });
});

test("a claim's token opens only its own gateway, and only while the run is open", async () => {
  const [run, other] = [await start(), await start()];
  const { url, token } = run.claim.gateway;
  expect(run.claim.unenforced).toEqual(['Read']);
  for (const wrong of [other.claim.gateway.token, run.claim.lease, 'admin-token-for-tests'])
    await expect(HeldRun.of({ gateway: { url, token: wrong } })).rejects.toMatchObject({ code: 401 });
  expect((await refusal(server.clientFor(token).getMe())).status).toBe(401);
  expect((await refusal(server.admin.heartbeat({ run: run.id, lease: token }))).code).toBe('lease-lost');

  await server.admin.finishRun({ ...run.report, outcome: 'completed' });
  await expect(run.call('crm.find_customer')).rejects.toMatchObject({ code: 401 });
  expect(crm.calls()).toEqual([]);
});

test('no activation widens or narrows a run in flight, but the catalog does narrow it', async () => {
  await promote();
  const run = await start();
  await server.admin.acknowledgeTools({ agent, tools: ['crm.delete_customer'] });
  await server.admin.forkRevision({ agent, config: using('crm.delete_customer'), activate: true });
  const listed = async () => (await run.mcp.listTools()).tools.map(({ name }) => name);
  expect(await listed()).toEqual(['crm__find_customer', 'crm__refund']);
  expect(await run.call('crm.delete_customer')).toMatchObject({ status: 'refused', isError: true });
  expect(await run.call('crm.refund')).toMatchObject({ status: 'succeeded', text: 'refund is call 1' });

  crm.signal('dropped', 'refund');
  await server.admin.refreshConnector({ connector: 'crm' });
  expect(await listed()).toEqual(['crm__find_customer']);
  await run.call('crm.refund', { order: 2 });
  await run.call('Read');
  const { items } = await server.admin.listCalls({ run: run.id });
  expect(items.map(({ tool, reason }) => [tool, reason])).toEqual([
    ['crm.delete_customer', 'not-in-revision'],
    ['crm.refund', null],
    ['crm.refund', 'not-in-catalog'],
    ['Read', 'not-in-catalog'],
  ]);
});

test('a call may name its tool as it is listed, and is on the log under the name in the catalog', async () => {
  await promote();
  const run = await start();
  expect((await run.mcp.listTools()).tools[1]).toMatchObject({ name: 'crm__refund', title: 'crm.refund' });
  expect(await run.call('crm__refund')).toMatchObject({ status: 'succeeded', repeat: false });
  expect(await run.call('crm.refund')).toMatchObject({ status: 'succeeded', repeat: true });
  await run.call('crm__delete_customer');
  expect((await server.admin.listCalls({ run: run.id })).items).toMatchObject([
    { tool: 'crm.refund' },
    { tool: 'crm.delete_customer', effect: 'destructive', reason: 'not-in-revision' },
  ]);
});

test('promoting never arms a run that was requested before it', async () => {
  const { admin } = server;
  const inFlight = await start();
  await admin.requestRun({ agent });
  await promote();
  const [waited, live] = [await HeldRun.of(admin.claimRun()), await start()];
  await admin.returnToDryRun({ agent });
  await promote();
  const test = await HeldRun.of(admin.requestTestRun({ agent, revision: 1, claim: true }));
  for (const run of [inFlight, waited, live, test])
    expect(await run.call('crm.refund')).toMatchObject({ status: 'simulated', isError: false });
  expect(crm.calls()).toEqual([]);
  const real = await HeldRun.of(admin.requestTestRun({ agent, revision: 1, claim: true, writes: 'real' }));
  expect(await real.call('crm.refund')).toMatchObject({ status: 'succeeded' });
});

test('a rollback to an unacknowledged destructive tool goes through, and the gateway refuses the tool', async () => {
  const { admin } = server;
  await admin.forkRevision({ agent, config: using('crm.delete_customer'), activate: true });
  await admin.rollBack({ agent });
  await promote();
  await admin.rollBack({ agent, to: 2 });
  const run = await start();
  expect((await run.call('crm.delete_customer')).text).toContain('nobody has acknowledged it');
  await admin.acknowledgeTools({ agent, tools: ['crm.delete_customer'] });
  expect(await run.call('crm.delete_customer')).toMatchObject({ status: 'succeeded' });
});

test('a call is on the log before the connector has it, and its text is sealed', async () => {
  await promote();
  const run = await start();
  const answer = run.call('crm.refund', { behave: 'wait', order: 'A-1001' });
  await eventually(() => crm.calls().length);
  expect((await server.admin.listWrites()).items).toMatchObject([{ status: 'in-flight' }]);
  crm.signal('release');
  await answer;
  await run.call('a name with a secret');
  const events = await server.events({ run: run.id });
  expect(JSON.stringify(events.map(({ entry }) => entry))).not.toMatch(/A-1001|secret/);
  expect(JSON.stringify(events)).not.toContain('refund is call');
});

test('real writes are listed by revision and time, and runs by the tool that they called', async () => {
  const { admin } = server;
  const dry = await start();
  await dry.call('crm.refund');
  await promote();
  const first = await start();
  await first.call('crm.find_customer');
  await first.call('crm.refund', { order: 1 });
  await server.clock.advance(1000);
  await admin.forkRevision({ agent, config: using('crm.refund'), activate: true });
  const second = await start();
  const before = await server.head();
  await second.call('crm.refund', { order: 2 });
  await second.call('crm.find_customer');
  await admin.finishRun({ ...first.report, outcome: 'completed' });

  const orders = async (filter: object) => (await admin.listWrites(filter)).items.map((each) => each.arguments?.order);
  expect(await orders({ agent })).toEqual([1, 2]);
  expect(await orders({ agent, revision: 1 })).toEqual([1]);
  expect(await orders({ since: new Date(server.clock.now()).toISOString() })).toEqual([2]);
  expect(await orders({ until: new Date(server.clock.now() - 1).toISOString() })).toEqual([1]);
  expect((await (await server.member('other', 'operator', ['other'])).listWrites()).items).toEqual([]);

  const ids = async (filter: object) => (await admin.listRuns(filter)).items.map(({ id }) => id);
  const tool = 'crm.refund';
  expect(await ids({ tool: 'crm.find_customer' })).toEqual([first.id]);
  expect(await ids({ tool, agent, order: 'desc' })).toEqual([second.id, first.id, dry.id]);
  expect(await ids({ tool, status: 'running' })).toEqual([dry.id, second.id]);
  expect(await ids({ tool, status: 'running', asOf: before })).toEqual([dry.id, first.id]);
});

test('a write whose connector dies is unknown, and is not sent again until a person settles it', async () => {
  const { admin } = server;
  await promote();
  const run = await start();
  expect(await run.call('crm.find_customer', { behave: 'die' })).toMatchObject({ status: 'failed' });
  const { id: call = '', ...lost } = await run.call('crm.refund', { behave: 'die' });
  expect(lost).toMatchObject({ status: 'unknown', isError: true });
  expect(await run.call('crm.refund', { behave: 'die' }, { key: 'new' })).toMatchObject({ id: call });
  expect(await run.call('crm.refund', { order: 2 })).toMatchObject({ status: 'succeeded' });

  const settled = await admin.settleWrite({ call, outcome: 'failed', reason: 'Not in the ledger' });
  expect(settled).toMatchObject({ status: 'failed', settled: { by: 'admin', reason: 'Not in the ledger' } });
  expect((await refusal(admin.settleWrite({ call, outcome: 'succeeded' }))).code).toBe('outcome-known');
  await run.call('crm.refund', { behave: 'die' });
  expect(crm.calls('refund')).toHaveLength(3);

  crm.signal('down');
  expect(await run.call('crm.refund')).toMatchObject({ status: 'refused', text: expect.stringContaining('"crm"') });
});

test('with consent replies are kept, and a replay is served from them by tool and arguments', async () => {
  const { admin } = server;
  const replay = (replayOf: string) =>
    admin.requestTestRun({ agent, revision: 1, replayOf, fixtures: true, claim: true });
  expect((await refusal(replay((await start()).id))).code).toBe('no-fixture-consent');
  const consent = () => admin.changeSettings({ agent, recordFixtures: true });
  expect(await server.appended(consent)).toEqual(['SettingsChanged']);
  await promote();
  const run = await start();
  await run.call('crm.find_customer', { a: 1, b: 2 });
  await run.call('crm.refund');
  await run.call('crm.find_customer', { a: 1, b: 2 });

  const again = await HeldRun.of(replay(run.id));
  const find = async () => (await again.call('crm.find_customer', { b: 2, a: 1 })).text;
  expect([await find(), await find(), await find()]).toEqual([1, 3, 3].map((n) => `find_customer is call ${n}`));
  expect(await again.call('crm.refund')).toMatchObject({ status: 'replayed', text: 'refund is call 2' });
  expect(await again.call('crm.refund', { other: true })).toMatchObject({ status: 'simulated' });
  expect(await again.call('crm.find_customer', { other: true })).toMatchObject({ status: 'refused' });
  expect(crm.calls()).toHaveLength(3);
});

test('what is not a call, or is past a limit, is turned away with its cause', async () => {
  const run = await start();
  const { url, token } = run.claim.gateway;
  const post = (body: string) => fetch(url, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body });
  expect([(await post('{')).status, (await post('{"call":1}')).status]).toEqual([400, 400]);
  await expect(run.mcp.listPrompts()).rejects.toMatchObject({ code: -32601 });
  await expect(run.call('crm.refund', [])).rejects.toMatchObject({ code: -32602 });
  const large = await run.call('crm.find_customer', { text: 'x'.repeat(600_000) });
  expect(large).toMatchObject({ isError: true, text: expect.stringContaining('limit of 512 KiB') });
  expect(crm.calls()).toEqual([]);
});
