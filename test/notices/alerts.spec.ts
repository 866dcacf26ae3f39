import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { SMTPServer } from 'smtp-server';
import { Webhook } from 'standardwebhooks';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const server = useServer();
const agent = 'invoices';
const SECRET = `whsec_${Buffer.from('a secret for the ticket desk').toString('base64')}`;
const PRIVATE = 'what a customer wrote';

let smtp: SMTPServer, desk: Server, deskStatus: number, config: string;
let letters: { to: string[]; user: unknown; text: string }[];
let tickets: { headers: IncomingHttpHeaders; body: string }[];

beforeEach(async () => {
  [letters, tickets, deskStatus] = [[], [], 204];
  smtp = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    allowInsecureAuth: true,
    onAuth: ({ username, password }, _session, done) =>
      password === 'mail-password' ? done(null, { user: username }) : done(new Error('Wrong password')),
    onRcptTo: ({ address }, _session, done) => done(address.startsWith('typo') ? new Error('No such mailbox') : null),
    async onData(stream, { envelope, user }, done) {
      letters.push({ to: envelope.rcptTo.map(({ address }) => address), user, text: await text(stream) });
      done();
    },
  });
  desk = createServer(async (request, response) => {
    tickets.push({ headers: request.headers, body: await text(request) });
    response.writeHead(deskStatus, { location: '/moved' }).end();
  });
  await Promise.all([once(smtp.listen(0, '127.0.0.1'), 'listening'), once(desk.listen(0, '127.0.0.1'), 'listening')]);
  Object.assign(process.env, { TEST_MAIL_PASSWORD: 'mail-password', TEST_DESK_SECRET: SECRET });
  await configure({ tls: 'none' });
  await server.admin.createAgent({ name: agent, config: { instructions: PRIVATE } });
});

afterEach(async () => {
  desk.close().closeAllConnections();
  await new Promise<void>((resolve) => smtp.close(resolve));
});

function configure(more: object) {
  const [mailPort, deskPort] = [smtp.server, desk].map((listener) => (listener.address() as AddressInfo).port);
  const login = { user: 'revline', passwordEnv: 'TEST_MAIL_PASSWORD' };
  const mail = { host: '127.0.0.1', port: mailPort, from: 'revline@example.com', ...login, ...more };
  const url = `http://127.0.0.1:${deskPort}/tickets`;
  const alertEndpoints = { desk: { url, secretEnv: 'TEST_DESK_SECRET' }, unset: { url, secretEnv: 'TEST_UNSET' } };
  writeFileSync((config = join(server.data, 'revline.json')), JSON.stringify({ mail, alertEndpoints }));
  return server.restart({ config });
}

async function end(
  outcome: 'completed' | 'failed',
  request = server.admin.requestRun({ agent, input: PRIVATE, claim: true }),
) {
  const { id: run, lease } = await request;
  await server.admin.finishRun({ run, lease: lease!, outcome, output: PRIVATE });
  return run;
}

/** The only alert, once this many attempts have come to something. */
async function afterAttempts(count: number) {
  const outcomes = async () =>
    (await server.events()).filter(({ entry }) => /^Alert(Sent|AttemptFailed)$/.test(entry.type));
  while ((await outcomes()).length < count) await sleep(5);
  const { items } = await server.admin.listAlerts({ agent });
  expect(items).toHaveLength(1);
  return items[0];
}

test('settings change one recipient and keep the other, or change nothing at all', async () => {
  await server.admin.changeSettings({ agent, email: 'ops@example.com' });
  await server.admin.changeSettings({ agent, endpoint: 'desk', concurrency: 2 });
  const refused = server.admin.changeSettings({ agent, email: null, concurrency: 3, runAs: 'nobody' });
  await expect(refused).rejects.toThrow('no member "nobody"');
  expect(await server.admin.getAlertRecipients({ agent })).toEqual({ email: 'ops@example.com', endpoint: 'desk' });
  expect((await server.admin.getAgent({ agent })).settings.concurrency).toBe(2);
});

test('only a failed production run is mailed, with none of its content', async () => {
  await server.admin.setAlertRecipients({ agent, email: 'ops@example.com' });
  await end('completed');
  await end('failed', server.admin.requestTestRun({ agent, revision: 1, claim: true }));
  const run = await end('failed');

  expect(await afterAttempts(1)).toMatchObject({ run, status: 'sent' });
  expect(letters).toEqual([{ to: ['ops@example.com'], user: 'revline', text: expect.stringContaining(run) }]);
  expect(letters[0].text).not.toContain(PRIVATE);
  expect(JSON.stringify((await server.events()).map(({ entry }) => entry))).not.toContain('ops@');
});

test("what follows a subscription's first letter within seconds is one letter with a count", async () => {
  await server.admin.createSubscription({ notices: ['run.failed'], email: 'ops@example.com' });
  await end('failed');
  await until(() => expect(letters).toHaveLength(1));
  for (let more = 0; more < 3; more++) await end('failed');
  await server.pass(10_000);
  await until(() => expect(letters).toHaveLength(2));
  expect(letters.map(({ text }) => /^Subject: (.*)/m.exec(text)![1])).toEqual([
    'A run of invoices failed on revision 1',
    '3 runs failed: invoices',
  ]);
});

test('a lost worker makes a signed ticket', async () => {
  await server.admin.setAlertRecipients({ agent, endpoint: 'desk' });
  const { id: run } = await server.admin.requestRun({ agent, input: PRIVATE, claim: true });
  await server.pass(60_000);

  const [{ id }, [{ headers, body }]] = [await afterAttempts(1), tickets];
  const sentAt = new Date(Number(headers['webhook-timestamp']) * 1000);
  expect(headers).toMatchObject({ 'webhook-id': id, 'webhook-signature': new Webhook(SECRET).sign(id, sentAt, body) });
  const link = `${server.url}/runs/${run}?workspace=default`;
  const failedAt = '2027-01-04T09:31:00.000Z';
  expect(JSON.parse(body)).toEqual({
    type: 'run.failed',
    timestamp: failedAt,
    data: { workspace: 'default', agent, run, source: 'api', revision: 1, reason: 'worker-lost', failedAt, link },
  });
});

test('an alert backs off, follows no redirect, and survives a restart under one id', async () => {
  await server.admin.setAlertRecipients({ agent, endpoint: 'desk' });
  deskStatus = 307;
  await end('failed');
  expect(await afterAttempts(1)).toMatchObject({ status: 'owed', lastFailure: { cause: 'refused', status: 307 } });
  await server.pass(60_000);
  await afterAttempts(2);

  deskStatus = 200;
  await server.restart({ config });
  await server.pass(119_000);
  expect((await afterAttempts(2)).attempts).toBe(2);
  await server.pass(1000);
  const { id, status } = await afterAttempts(3);
  expect([status, tickets.map(({ headers }) => headers['webhook-id'])]).toEqual(['sent', [id, id, id]]);
});

test('an alert is given up on record after thirty attempts', async () => {
  await server.admin.setAlertRecipients({ agent, endpoint: 'desk' });
  desk.close();
  await end('failed');
  for (let attempt = 1; attempt <= 30; attempt++) {
    await afterAttempts(attempt);
    await server.pass(3_600_000);
  }
  expect(await afterAttempts(30)).toMatchObject({
    status: 'abandoned',
    attempts: 30,
    lastFailure: { cause: 'unreachable' },
  });
});

test('mending a mistyped address mends the alerts that are still owed', async () => {
  await server.admin.setAlertRecipients({ agent, email: 'typo@example.com' });
  await end('failed');
  expect((await afterAttempts(1)).lastFailure).toEqual({ cause: 'refused', status: 550 });
  await server.admin.setAlertRecipients({ agent, email: 'ops@example.com' });
  await server.pass(60_000);
  expect((await afterAttempts(2)).status).toBe('sent');
});

test('by default nothing is mailed without TLS', async () => {
  await configure({});
  await server.admin.setAlertRecipients({ agent, email: 'ops@example.com' });
  await end('failed');
  expect([(await afterAttempts(1)).status, letters]).toEqual(['owed', []]);
});

test('recipients are one address and one usable name, where they serve the workspace', async () => {
  for (const recipients of [
    { email: 'ops@example.com, other@example.com' },
    { email: 'ops@example.com\r\nBcc: other@example.com' },
    { endpoint: `${server.url}/tickets` },
    { endpoint: 'constructor' },
    { endpoint: 'unset' },
  ])
    expect((await refusal(server.admin.setAlertRecipients({ agent, ...recipients }))).status).toBe(422);

  await configure({ workspaces: ['finance'] });
  const finance = server.clientFor((await server.admin.createWorkspace({ name: 'finance' })).token, 'finance');
  await finance.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  await finance.setAlertRecipients({ agent, email: 'ops@example.com' });
  expect((await refusal(finance.setAlertRecipients({ agent, endpoint: 'desk' }))).status).toBe(422);
});
