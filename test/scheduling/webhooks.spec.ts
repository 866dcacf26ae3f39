import { beforeEach, expect, test } from '@jest/globals';
import type { Trigger } from '#libs/api/routes/scheduling/triggers';
import { refusal, useServer } from '../support/server.js';
import { delivery } from '../support/webhook.js';

const server = useServer();
const agent = 'invoices';
let hook: Trigger;

beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  hook = await server.admin.createTrigger({ agent, kind: 'webhook' });
});

const signed = (id: string, body: string | Uint8Array = '{"order":7}', by = hook, age = 0) =>
  delivery(by, id, body, server.clock.now() - age);
const deliver = (...given: Parameters<typeof signed>) => server.admin.deliverWebhook(signed(...given));

async function post({ trigger, content, ...headers }: ReturnType<typeof signed>, path = hook.path) {
  const response = await fetch(`${server.url}${path}`, { method: 'POST', headers, body: content });
  return { status: response.status, position: response.headers.get('revline-position'), body: await response.json() };
}

test('after five activations, one delivery makes one run, on the active revision', async () => {
  for (let change = 1; change <= 5; change++)
    await server.admin.forkRevision({ agent, config: { instructions: `Change ${change}` }, activate: true });
  const { status, body } = await post(signed('msg_1'));
  const claim = await server.admin.claimRun();
  expect(claim).toMatchObject({ source: 'webhook', trigger: hook.id, revision: 6, input: { order: 7 } });
  expect([status, body, await server.admin.claimRun()]).toEqual([202, { run: claim?.id }, null]);
});

test("repeats get the first one's answer: at once, after a restart, and once the webhook is off", async () => {
  const answers = await Promise.all(Array.from({ length: 10 }, () => post(signed('msg_1'))));
  await server.restart();
  await server.admin.disableTrigger({ agent, trigger: hook.id });
  answers.push(await post(signed('msg_1', '"another body"')));
  const { items } = await server.admin.listRuns();
  expect(items).toHaveLength(1);
  for (const answer of answers) expect(answer).toMatchObject({ status: 202, body: { run: items[0].id } });
  expect((await refusal(deliver('msg_2'))).code).toBe('trigger-disabled');
});

test('each webhook has its own secret and its own ids', async () => {
  const other = await server.admin.createTrigger({ agent, kind: 'webhook' });
  expect(await deliver('msg_1')).not.toEqual(await deliver('msg_1', '1', other));
  expect((await post(signed('msg_2', '1', other))).status).toBe(401);
});

test('a wrong signature or timestamp gets 401, writes nothing, and tells nothing of the trigger', async () => {
  await server.admin.disableTrigger({ agent, trigger: hook.id });
  const altered = { ...signed('msg_1'), content: Buffer.from('{"order":8}') };
  const head = await server.head();
  const wrong = await post(altered);
  expect(wrong).toMatchObject({ status: 401, position: null });
  for (const path of ['/v1/hooks/default/nothing', `/v1/hooks/elsewhere/${hook.id}`])
    expect(await post(altered, path)).toEqual(wrong);
  for (const age of [301_000, -302_000]) expect((await post(signed('msg_1', '1', hook, age))).status).toBe(401);
  expect((await fetch(`${server.url}${hook.path}`, { method: 'POST' })).status).toBe(401);
  expect(await server.head()).toBe(head);
});

test.each([
  'Order 7 is paid.\r\n',
  'order=7&note=caf%C3%A9+au+lait',
  '<order id="7"/>',
  '[urgent] Disk full',
  '{{order}} was not filled in',
  '007',
  '1.10',
  '12345678901234567890',
])('a body that is no JSON document is the input as text: %j', async (body) => {
  expect((await server.admin.getRun(await deliver('msg_1', body))).input).toBe(body);
});

test.each(['7', 'false', '"Paid"', ' [] ', '{}'])('the body %j is read as JSON', async (body) => {
  expect((await server.admin.getRun(await deliver('msg_1', body))).input).toEqual(JSON.parse(body));
});

test('a body that cannot be kept is refused, and leaves its id unused', async () => {
  for (const [body, status] of [
    ['{"order":', 400],
    ['[\n  {"order": 7},', 400],
    [Buffer.from('caf\xe9', 'latin1'), 400],
    [new Uint8Array([0x22, 0xff, 0x22]), 400],
    ['['.repeat(65) + ']'.repeat(65), 422],
    [JSON.stringify('x'.repeat(512 * 1024)), 413],
  ] as const)
    expect((await post(signed('msg_1', body))).status).toBe(status);
  expect((await server.admin.getRun(await deliver('msg_1', '\uFEFF[1, "é"]\r\n'))).input).toEqual([1, 'é']);
});

test('a rotation ends the old secret, at once or after its grace', async () => {
  const second = await server.admin.rotateSecret({ agent, trigger: hook.id });
  expect((await refusal(deliver('msg_1'))).status).toBe(401);
  const third = await server.admin.rotateSecret({ agent, trigger: hook.id, graceSeconds: 60 });
  await deliver('msg_1', '1', second);
  server.clock.jump(60_000);
  expect((await refusal(deliver('msg_2', '1', second))).status).toBe(401);
  await deliver('msg_2', '1', third);
});

test("the secret and a delivery's id stand in no read and no entry", async () => {
  await deliver('msg_from_a_customer');
  const events = await server.events();
  expect(JSON.stringify([events, await server.admin.listTriggers({ agent })])).not.toContain(hook.secret!.slice(6));
  expect(JSON.stringify(events.map(({ entry }) => entry))).not.toContain('msg_from_a_customer');
});
