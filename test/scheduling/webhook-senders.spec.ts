import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { sign as signAsGitHub } from '@octokit/webhooks-methods';
import { verifySlackRequest } from '@slack/bolt/dist/receivers/verify-request.js';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import type { Trigger } from '#libs/api/routes/scheduling/triggers';
import { SCHEMES } from '#libs/configuration/webhook-schemes';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const SECRET = 'whsec_dGhlLXNlbmRlcidzLW93bi1zZWNyZXQ=';
const OTHER = 'whsec_YW5vdGhlci1zZWNyZXQtZW50aXJlbHk=';

beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } }).then(() => {}));

const seconds = () => Math.floor(server.clock.now() / 1000);
const hmac = (secret: string, text: string) => createHmac('sha256', secret).update(text);

const HEADERS = {
  standard: (body: string, id: string, secret: string) => ({
    'svix-id': id,
    'svix-timestamp': String(seconds()),
    'svix-signature': `v1,b2xk ${new Webhook(secret).sign(id, new Date(server.clock.now()), body)}`,
  }),
  github: async (body: string, id: string, secret: string) => ({
    'X-Hub-Signature-256': await signAsGitHub(secret, body),
    'X-GitHub-Delivery': id,
    'X-GitHub-Event': 'issues',
  }),
  stripe(payload: string, _id: string, secret: string) {
    const header = Stripe.webhooks.generateTestHeaderString({ payload, secret, timestamp: seconds() });
    return { 'Stripe-Signature': `${header.replace(',v1=', ',v1=00,v1=')},v0=00` };
  },
  // Slack's library only verifies.
  slack(body: string, _id: string, signingSecret: string) {
    const signature = `v0=${hmac(signingSecret, `v0:${seconds()}:${body}`).digest('hex')}`;
    const headers = { 'x-slack-signature': signature, 'x-slack-request-timestamp': seconds() };
    verifySlackRequest({ signingSecret, body, headers, nowMilliseconds: server.clock.now() });
    return headers;
  },
  shopify: (body: string, id: string, secret: string) => ({
    'X-Shopify-Hmac-Sha256': hmac(secret, body).digest('base64'),
    'X-Shopify-Webhook-Id': id,
  }),
  zendesk(body: string, id: string, secret: string) {
    const time = new Date(server.clock.now()).toISOString().replace(/\.\d+/, '');
    return {
      'X-Zendesk-Webhook-Signature': hmac(secret, time + body).digest('base64'),
      'X-Zendesk-Webhook-Signature-Timestamp': time,
      'X-Zendesk-Webhook-Invocation-Id': id,
    };
  },
};

const create = (scheme: Trigger['scheme'], given: object = { secret: SECRET }) =>
  server.admin.createTrigger({ agent, kind: 'webhook', scheme, ...given });
const event = (id: string) => `{"id":"${id}","event_id":"${id}","note":"café"}`;
const runs = async () => (await server.admin.listRuns()).items.length;
const inputOf = async ({ body }: { body: { run: string } }) => (await server.admin.getRun(body)).input;

async function signed({ path, scheme }: Trigger, id: string, { body = event(id), secret = SECRET } = {}) {
  return { path, body, headers: await HEADERS[scheme!](body, id, secret) };
}

async function post({ path, body, headers }: { path?: string; body: string; headers?: object }, changed = {}) {
  const response = await fetch(`${server.url}${path}`, { method: 'POST', body, headers: { ...headers, ...changed } });
  const text = await response.text();
  return { status: response.status, body: text && JSON.parse(text) };
}

const send = async (...given: Parameters<typeof signed>) => post(await signed(...given));

test.each(SCHEMES)('%s: a delivery makes one run however it is retried, and a forged one none', async (scheme) => {
  const hook = await create(scheme);
  const original = await signed(hook, 'a');
  const first = await post(original);
  expect([first.status, await inputOf(first)]).toEqual([202, { id: 'a', event_id: 'a', note: 'café' }]);

  server.clock.skip(301_000);
  const hasTime = !['github', 'shopify'].includes(scheme);
  expect((await post(original)).status).toBe(hasTime ? 401 : 202);
  expect(await send(hook, 'a')).toEqual(first);

  const altered = await post({ ...(await signed(hook, 'b')), body: event('c') });
  expect(altered.status).toBe(401);
  expect(await send(hook, 'b', { secret: OTHER })).toEqual(altered);
  expect(await send({ ...hook, scheme: scheme === 'github' ? 'shopify' : 'github' }, 'b')).toEqual(altered);
  expect(await send({ ...hook, path: '/v1/hooks/default/nothing' }, 'b')).toEqual(altered);
  await send(hook, 'b');
  expect(await runs()).toBe(2);
});

test.each([
  ['github', 'X-GitHub-Delivery'],
  ['shopify', 'X-Shopify-Webhook-Id'],
  ['zendesk', 'X-Zendesk-Webhook-Invocation-Id'],
] as const)('%s: a copy of a delivery, or of its retry, makes no run under a new id', async (scheme, idHeader) => {
  const hook = await create(scheme);
  const original = await signed(hook, 'a');
  const first = await post(original);
  server.clock.skip(10_000);
  const retry = await signed(hook, 'a');
  await post(retry);
  await server.restart();
  const head = await server.head();
  for (const copy of [original, retry])
    for (const id of ['b', '']) expect(await post(copy, { [idHeader]: id })).toEqual(first);
  expect(await server.head()).toBe(head);
  await send(hook, 'b');
  expect(await runs()).toBe(2);
});

test('zendesk: the same body at another time and under another id is a new delivery', async () => {
  const [hook, body] = [await create('zendesk'), '{"ticket":35}'];
  await send(hook, 'a', { body });
  server.clock.skip(1000);
  await send(hook, 'b', { body });
  expect(await runs()).toBe(2);
});

test('a long integer arrives as a string of the same digits', async () => {
  const body = '{"id": 820982911946154508, "total": 1e30, "items": [{"id": -9007199254740993, "count": 2}]}';
  expect(await inputOf(await send(await create('shopify'), 'a', { body }))).toEqual({
    id: '820982911946154508',
    total: 1e30,
    items: [{ id: '-9007199254740993', count: 2 }],
  });
});

test("github: its default form gives the JSON in it, under a secret of Revline's making", async () => {
  const hook = await create('github', {});
  const body = new URLSearchParams({ payload: '{"title":"A + é"}' }).toString();
  expect(await inputOf(await send(hook, 'a', { body, secret: hook.secret }))).toEqual({ title: 'A + é' });
});

test('a test of the address is answered and makes no run, also while the webhook is off and the agent paused', async () => {
  const [github, slack, stripe] = [await create('github'), await create('slack'), await create('stripe')];
  await server.admin.pauseAgent({ agent });
  await server.admin.disableTrigger({ agent, trigger: slack.id });
  const head = await server.head();
  const done = { status: 200, body: {} };
  expect(await post(await signed(github, 'a'), { 'X-GitHub-Event': 'ping' })).toEqual(done);
  expect(await send(github, 'b', { body: '{"zen":"Under another name.","hook_id":1}' })).toEqual(done);
  expect(await send(stripe, '', { body: '{"id":"evt_1","type":"v2.core.event_destination.ping"}' })).toEqual(done);

  const body = '{"type":"url_verification","challenge":"<b>3eZ"}';
  expect(await send(slack, '', { body })).toEqual({ status: 200, body: { challenge: '<b>3eZ' } });
  expect((await send(slack, '', { body, secret: OTHER })).status).toBe(401);
  expect(await post({ path: slack.path, body: 'ssl_check=1&token=x' })).toEqual({ status: 200, body: '' });
  expect(await server.head()).toBe(head);
});

test("another sender's form is a delivery, though it looks like Slack's test of a certificate", async () => {
  expect((await send(await create('standard'), 'a', { body: 'ssl_check=1' })).status).toBe(202);
});

test.each([
  ['command=%2Frefund&text=order+7&trigger_id=1.2', { command: '/refund', text: 'order 7', trigger_id: '1.2' }],
  ['payload=%7B%22type%22%3A%22block_actions%22%7D', { type: 'block_actions' }],
])('slack: the form %s gets an empty 200, and makes one run', async (body, input) => {
  const hook = await create('slack');
  expect(await send(hook, '', { body })).toEqual({ status: 200, body: '' });
  server.clock.skip(1000);
  await send(hook, '', { body });
  expect([await runs(), (await server.admin.claimRun())?.input]).toEqual([1, input]);
});

test("a webhook's address is the public one, wherever it is asked for", async () => {
  const config = join(server.data, 'revline.yaml');
  writeFileSync(config, 'serve: {publicUrl: "https://ops.example.com/revline/"}');
  await server.restart({ config });
  const { id, url } = await create('github');
  expect(url).toBe(`https://ops.example.com/revline/v1/hooks/default/${id}`);
  expect((await server.admin.listTriggers({ agent })).items).toMatchObject([{ url }]);
});

describe("a sender's secret", () => {
  test('stands in no answer, event or file', async () => {
    const hook = await create('standard');
    const rotated = await server.admin.rotateSecret({ agent, trigger: hook.id, secret: OTHER });
    await send(hook, 'a', { secret: OTHER });
    const seen = JSON.stringify([hook, rotated, await server.admin.listTriggers({ agent }), await server.events()]);
    expect(seen + (await server.everyByte())).not.toMatch(new RegExp(`${SECRET.slice(6, 30)}|${OTHER.slice(6, 30)}`));
    expect([hook.secret, rotated.secret]).toEqual([undefined, undefined]);
  });

  test('can follow the address, be replaced with a grace, and be erased', async () => {
    await server.restart({ hideAgentSource: true });
    const hook = await create('stripe', {});
    const which = { agent, trigger: hook.id };
    const statuses = async () => [(await send(hook, 'a')).status, (await send(hook, 'a', { secret: OTHER })).status];
    expect([hook.needsSecret, hook.secret, await statuses()]).toEqual([true, undefined, [401, 401]]);

    expect((await server.admin.rotateSecret({ ...which, secret: `\uFEFF${SECRET}\r\n` })).needsSecret).toBe(false);
    await server.admin.rotateSecret({ ...which, secret: OTHER, graceSeconds: 60 });
    expect(await statuses()).toEqual([202, 202]);
    server.clock.skip(60_000);
    expect(await statuses()).toEqual([401, 202]);

    const positions = (await server.events({ type: 'TriggerSecretRotated' })).map(({ entry }) => entry.position);
    await server.admin.eraseContent({ positions, reason: 'It leaked.' });
    expect([(await server.admin.getTrigger(which)).needsSecret, await statuses()]).toEqual([true, [401, 401]]);
  });

  test('is refused where it cannot work, and the refusal does not quote it', async () => {
    const { id: trigger } = await create('slack');
    const problems = [
      await refusal(server.admin.rotateSecret({ agent, trigger })),
      await refusal(create('standard', { secret: 'not base64: hunter2' })),
      await refusal(create('github', { secret: 'hunter2\nand more' })),
      await refusal(create('github', { secret: Buffer.from('hunter2', 'utf16le').toString() })),
      await refusal(server.admin.createTrigger({ agent, kind: 'case', queue: 'q', secret: 'hunter2' })),
    ];
    for (const problem of problems)
      expect(problem).toMatchObject({ status: 422, detail: expect.stringContaining('secret') });
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });
});
