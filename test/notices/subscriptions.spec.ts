import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { forMail, forSlack } from '../../apps/server/features/notices/messages.js';
import { describeInChromium } from '../browser/tab.js';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN, refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const server = useServer();
const { admin } = server;
const agent = 'refunds';
const SECRET = `whsec_${Buffer.from('a secret for the ticket desk').toString('base64')}`;
const PRIVATE = 'what somebody wrote';

let receiver, config: string, status: number, got;

beforeEach(async () => {
  [got, status] = [{ desk: [], slack: [] }, 200];
  receiver = createServer(async (request, response) => {
    const body = await text(request);
    got[request.url!.slice(1)].push({ headers: request.headers, body, ...JSON.parse(body) });
    response.writeHead(status).end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${receiver.address().port}`;
  Object.assign(process.env, { TEST_DESK_SECRET: SECRET, TEST_SLACK_URL: `${url}/slack` });
  const alertEndpoints = {
    desk: { url: `${url}/desk`, secretEnv: 'TEST_DESK_SECRET' },
    slack: { urlEnv: 'TEST_SLACK_URL', format: 'slack' },
  };
  writeFileSync((config = join(server.data, 'revline.json')), JSON.stringify({ alertEndpoints }));
  await server.restart({ config });
  await admin.createAgent({ name: agent, config: { instructions: PRIVATE } });
});
afterEach(() => receiver.close().closeAllConnections());

const change = () =>
  admin.forkRevision({ agent, config: { instructions: randomUUID() }, activate: true, description: PRIVATE });
const sent = (count: number) =>
  until(async () => expect(await server.events({ type: 'AlertSent' })).toHaveLength(count));

function reportFailures(count: number) {
  const at = new Date(server.clock.now()).toISOString();
  const failure = { agent, revision: 1, outcome: 'failed', startedAt: at, endedAt: at, input: PRIVATE };
  return admin.reportRuns({ runs: Array.from({ length: count }, () => ({ id: randomUUID(), ...failure })) });
}

test('a rollback is signed and sent with a link and no content, and a rebuild sends nothing again', async () => {
  await change();
  await admin.createSubscription({ notices: ['revision.rolled-back', 'revision.activated'], endpoint: 'desk' });
  await admin.rollBack({ agent, to: 1, reason: PRIVATE });
  await sent(1);

  const [{ headers, body }] = got.desk;
  const sentAt = new Date(Number(headers['webhook-timestamp']) * 1000);
  expect(headers['webhook-signature']).toBe(new Webhook(SECRET).sign(headers['webhook-id'], sentAt, body));
  const link = `${server.url}/agents/refunds/evaluations?revision=2&workspace=default`;
  expect(JSON.parse(body)).toEqual({
    type: 'revision.rolled-back',
    timestamp: '2027-01-04T09:30:00.000Z',
    data: { workspace: 'default', agent, revision: 1, previous: 2, mode: 'dry-run', by: 'admin', link },
  });

  await server.stop();
  expect(readdirSync(server.data)).toContain('views');
  rmSync(join(server.data, 'views'), { recursive: true });
  await server.start({ config });
  await server.pass(3_600_000);
  expect(await server.events({ type: 'AlertAttempted' })).toHaveLength(1);
  expect((await admin.listSubscriptions()).items).toMatchObject([{ lastAttempt: { failure: null } }]);
});

test('a batch of failures is one message in Slack, and a notice each to a program', async () => {
  for (const endpoint of ['slack', 'desk']) await admin.createSubscription({ notices: ['run.failed'], endpoint });
  await reportFailures(20);
  await sent(21);
  expect(got.slack).toMatchObject([
    { text: expect.stringMatching(/^20 runs failed: `refunds`.*runs\?status=failed&amp;/s) },
  ]);
  expect(new Set(got.desk.map(({ data }) => data.run)).size).toBe(20);
  expect(JSON.stringify(got)).not.toContain(PRIVATE);
});

test("a tool's name stays text in Slack and in a subject", () => {
  const data = { agent, run: 'r', tool: '`<!channel>\n<https://evil.example|pay> & @here' };
  const notices = [{ id: 'n', type: 'approval.waiting', timestamp: '', data }];
  const message = { id: 'n', workspace: 'default', notices, console: 'https://ops.example.com/revline' };
  const text = [
    "A call of `'&lt;!channel&gt; &lt;https://evil.example|pay&gt; &amp; @here` by `refunds` waits for approval.",
    '<https://ops.example.com/revline/runs/r?workspace=default|Open in Revline>',
  ].join('\n');
  expect(forSlack(message)).toMatchObject({ text, parse: 'none', blocks: [{ text: { text, verbatim: true } }] });
  expect(forMail(message).subject).not.toContain('\n');
});

test("a subscription names one channel of the operator's, and a scoped token sees only its own scope's", async () => {
  const notices = ['run.failed'];
  for (const wrong of [{}, { endpoint: 'nowhere' }, { endpoint: server.url }, { email: 'ops@example.com' }])
    expect((await refusal(admin.createSubscription({ notices, ...wrong }))).status).toBe(422);
  await admin.createSubscription({ notices, endpoint: 'desk' });
  const scoped = await server.member('ops-1', 'operator', [agent]);
  const { id } = await scoped.createSubscription({ notices, endpoint: 'desk' });
  expect((await scoped.listSubscriptions()).items).toMatchObject([{ id, agents: [agent] }]);
  await admin.removeMember({ member: 'ops-1' });
  expect((await admin.listSubscriptions()).items).toMatchObject([{ covers: null }, { covers: [] }]);
});

test('the command line subscribes, and says how a test went', async () => {
  const run = (...words: string[]) =>
    runCli(['subscriptions', ...words], { env: { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN } });
  const { id } = JSON.parse((await run('add', 'all', '--endpoint', 'slack', '--json')).stdout);
  status = 404;
  expect(await run('test', id)).toMatchObject({ code: 1, stderr: expect.stringContaining('slack: refused with 404') });
});

describeInChromium('notices', server, (openTab) => {
  test("a subscription is made, tested and removed, and a notice's link opens its view", async () => {
    const tab = await openTab('/notices', ADMIN_TOKEN);
    await tab.press('Subscribe');
    await tab.press('A production run fails', 'checkbox');
    await tab.submit('Subscribe');
    await tab.press('Send a test');
    await tab.see(/^Sent$/);
    await reportFailures(1);
    await sent(2);
    await tab.press('Remove the subscription of desk');
    await tab.submit('Remove');
    await tab.see('Nobody hears of a rollback yet');
    expect(got.desk.map(({ type }) => type)).toEqual(['test', 'run.failed']);
    await tab.page.goto(got.desk[1].data.link);
    await tab.see(PRIVATE);
  });
});
