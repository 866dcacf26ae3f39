import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { canonical } from '#libs/event-log/format';
import { Writer } from '#libs/writer/writer';
import { FaultyStore } from '../support/faulty-store.js';
import { ADMIN_TOKEN, refusal, useServer } from '../support/server.js';

const store = new FaultyStore();
const server = useServer({ store: store.open, logLevel: 'silent' });
const agent = 'invoices';
const fork = (idempotencyKey?: string) => server.admin.forkRevision({ agent }, { idempotencyKey });
const numbers = async () => (await server.admin.listRevisions({ agent })).items.map(({ number }) => number);

const lost = async () => 'unknown' as const;
const writtenUnheard = (append: () => Promise<unknown>) => append().then(lost);
const failing = () => Promise.reject(new Error('The disk is full'));

beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } }));
afterEach(() => {
  store.faults = {};
  jest.restoreAllMocks();
});

/** Sends a command, and returns once it is in the writer's queue. */
async function queued<Answer>(send: () => Promise<Answer>) {
  const submit = jest.spyOn(Writer.prototype, 'submit').mockClear();
  const answer = send();
  while (!submit.mock.calls.some(([{ actor }]) => /^\w/.test(actor))) await nextTurn();
  return { answer };
}

test('after a conflict a command is decided again, on what the other writer wrote', async () => {
  store.onAppends(async (append, at, [entry]) => {
    const { workspace, time } = JSON.parse(entry);
    const envelope = { workspace, time, position: at, version: 1, actor: 'ops-1', command: 'other', seals: {} };
    await store.log.append(
      at,
      [canonical({ ...envelope, type: 'AgentPaused', subject: `agent/${agent}`, data: { agent } })],
      [],
    );
    return append();
  });
  expect((await refusal(server.admin.requestRun({ agent }))).code).toBe('agent-paused');
  await server.admin.resumeAgent({ agent });
  expect(await server.admin.claimRun()).toBeNull();
});

test.each([
  ['was lost', lost],
  ['was written', writtenUnheard],
])('an append of unknown outcome that %s is sent again, and happens once', async (_, fault) => {
  store.onAppends(fault);
  expect((await fork()).number).toBe(2);
  expect(await numbers()).toEqual([1, 2]);
});

test.each([
  ['was lost', lost, [1]],
  ['was written', writtenUnheard, [1, 2]],
])('an outcome that stays unknown is a 503, and if it %s the same key settles it', async (_, fault, meanwhile) => {
  store.onAppends(fault, failing, failing);
  expect(await refusal(fork('key'))).toMatchObject({ status: 503, code: 'outcome-unknown' });
  expect(await numbers()).toEqual(meanwhile);
  expect((await fork('key')).number).toBe(2);
  expect(await numbers()).toEqual([1, 2]);
});

test('a failed append leaves no trace, not even in a refusal or a no-op that was decided on it', async () => {
  const held = store.holdAppend();
  const first = fork();
  await held.reached;
  const group = [];
  for (const send of ['pauseAgent', 'pauseAgent', 'requestRun'] as const)
    group.push((await queued(() => refusal(server.admin[send]({ agent })))).answer);
  store.onAppends(failing);
  held.release();
  await first;
  for (const { code } of await Promise.all(group)) expect(code).toBe('store-unavailable');
  expect(await server.admin.requestRun({ agent })).toMatchObject({ status: 'queued' });
});

test('nothing of a command is answered or read before it is durable', async () => {
  const held = store.holdAppend();
  const answered = jest.fn();
  const activation = server.admin.forkRevision({ agent, activate: true }).then(answered);
  await held.reached;
  expect((await server.admin.getActiveRevision({ agent })).number).toBe(1);
  expect(answered).not.toHaveBeenCalled();
  held.release();
  await activation;
  expect((await server.admin.getActiveRevision({ agent })).number).toBe(2);
});

test('a token that is revoked while its command waits changes nothing', async () => {
  const { token, tokenId } = await server.admin.addMember({ name: 'ops-1', role: 'operator' });
  const held = store.holdAppend();
  const revocation = server.admin.revokeToken({ member: 'ops-1', id: tokenId });
  await held.reached;
  const { answer } = await queued(() => refusal(server.clientFor(token).forkRevision({ agent })));
  held.release();
  await revocation;
  expect((await answer).status).toBe(401);
  expect(await numbers()).toEqual([1]);
});

test.each([
  ['10,000 commands', 9999, 0],
  ['256 MiB', 1, 256 * 2 ** 20 - 1],
])('past %s waiting, a command gets 503 with Retry-After, and reads go on', async (_, count, bytes) => {
  const submit = jest.spyOn(Writer.prototype, 'submit');
  const held = store.holdAppend();
  const first = fork();
  await held.reached;
  const writer = submit.mock.contexts[0] as Writer;
  submit.mockRestore();
  const filler = { actor: 'admin', bytes, decide: function* () {}, answer: () => undefined };
  const waiting = Array.from({ length: count }, () => writer.submit(filler));

  const { body, headers } = await server.http('POST', `/agents/${agent}/revisions`, {});
  expect([body.status, body.code, headers.get('retry-after')]).toEqual([503, 'overloaded', '1']);
  expect(await numbers()).toEqual([1]);
  held.release();
  await first;
  expect((await Promise.all(waiting)).filter((reply) => 'error' in reply)).toEqual([]);
  expect((await server.http('POST', `/agents/${agent}/revisions`, {})).body.number).toBe(3);
});

test('a stop answers the commands that wait, and keeps them', async () => {
  const held = store.holdAppend();
  const first = fork();
  await held.reached;
  const { answer: second } = await queued(fork);
  const stopped = server.stop();
  held.release();
  await Promise.all([first, second, stopped]);
  await server.start();
  expect(await numbers()).toEqual([1, 2, 3]);
});

test("the server's own log holds no content or token, even at its most talkative and when things fail", async () => {
  const lines: string[] = [];
  jest.spyOn(process.stderr, 'write').mockImplementation((line) => lines.push(String(line)) > 0);
  await server.restart({ logLevel: 'trace' });
  const { token } = await server.admin.addMember({ name: 'ops-1', role: 'operator' });
  const { lease } = await server.admin.requestRun({ agent, input: 'own words', claim: true });
  await server.http('POST', '/agents', '{"own words');
  await server.http('GET', '/events?subject=own words');
  await refusal(server.clientFor('mistyped-token').getMe());
  store.onAppends(failing);
  await refusal(server.admin.forkRevision({ agent, config: { instructions: 'own words' } }));
  await server.stop();

  const log = JSON.stringify(lines.map((line) => JSON.parse(line)));
  expect(log).toContain('The disk is full');
  for (const secret of ['words', token, lease!, ADMIN_TOKEN, 'mistyped-token']) expect(log).not.toContain(secret);
});
