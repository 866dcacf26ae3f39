import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from '@jest/globals';
import { copyOf, verify } from '../audit/forgery.js';
import { useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { chat, exported, said, span } from './spans.js';

const server = useServer();
const { admin } = server;
const agent = 'refunds';
const MARK = 'zq-marker';
const user = `${MARK}-user`;
const reason = 'The customer asked';
const traceId = 'a'.repeat(32);
beforeEach(() => admin.createAgent({ name: agent, config: { instructions: 'Refund.' } }));

const isLeft = async (text = MARK) => (await server.everyByte()).includes(text);
const send = (spans: object[], id = traceId) =>
  server.http('POST', '/otlp/v1/traces', exported(spans.map((each) => ({ ...each, traceId: id }))), {
    'content-type': 'application/json',
  });
const root = (attributes = {}) => span(1, { url: `/orders/${MARK}`, ...attributes });
function call(at: number, attributes = {}, text = MARK) {
  const made = chat(at, [said('user', text)], [said('assistant', text)]);
  return { ...made, name: text, parentSpanId: root().spanId, attributes: { ...made.attributes, ...attributes } };
}
const during = (time: number) => ({ startTimeUnixNano: `${time}000000`, endTimeUnixNano: `${time}000000` });
const marked = call(9, { 'revline.run': 'that-of-an-sdk' });

async function report(labels = {}) {
  const [id, time] = [randomUUID(), '2020-01-01T00:00:00Z'];
  const run = { id, agent, revision: 1, outcome: 'completed' as const, startedAt: time, endedAt: time };
  await admin.reportRuns({ runs: [{ ...run, input: MARK, user, traceId, ...labels }] });
  return id;
}

async function runsAtTheEnd(count: number) {
  await server.pass(5000);
  await until(async () => expect((await admin.listRuns({})).items).toHaveLength(count));
  return (await admin.listRuns({})).items;
}

test('erasing a run erases the spans around it, and those that come later are not stored', async () => {
  await send([call(2)]);
  await send([marked]);
  await send([call(2)], 'b'.repeat(32));
  await send([call(2, {}, 'Of another')], 'c'.repeat(32));
  const run = [await report(), await report({ traceId: 'B'.repeat(32) }), await report({ traceId: 'd'.repeat(32) })];
  await admin.eraseContent({ run, reason });
  await send([call(3)], 'b'.repeat(32));
  await send([call(2), root()], 'd'.repeat(32));
  expect([await isLeft(), await isLeft('Of another')]).toEqual([false, true]);
});

test("the spans around a person's late report are erased", async () => {
  await admin.eraseContent({ user, reason });
  await send([call(2)]);
  await send([marked]);
  await report();
  await until(async () => expect(await isLeft()).toBe(false));
});

test('a trace that names a person loses its spans at once, though it is open or makes no run', async () => {
  await send([call(2, { 'user.id': user })]);
  await send([call(2, { 'user.id': user })], 'b'.repeat(32));
  await send([marked], 'b'.repeat(32));
  await send([call(2, { 'user.id': 'bob' }, 'Of another')], 'c'.repeat(32));
  expect(await admin.eraseContent({ user, reason })).toMatchObject({ runs: 0, pieces: 2 });
  expect([await isLeft(), await isLeft('Of another')]).toEqual([false, true]);
});

test("a person's late spans are stored without text, take the earlier ones with them, and still count", async () => {
  await admin.eraseContent({ conversation: MARK, reason });
  await send([call(2)]);
  await send([call(3, { 'session.id': MARK })]);
  await until(async () => expect(await isLeft()).toBe(false));
  await send([call(4), { ...root(), error: MARK }]);
  expect(await isLeft()).toBe(false);
  const [run] = await runsAtTheEnd(1);
  expect(run).toMatchObject({ status: 'failed', usage: { inputTokens: 200 }, conversation: null });
  expect((await admin.getRecall({ agent, revision: 1 })).totals).toMatchObject({ runs: 1, erased: 1 });
  await verify(await copyOf(server));

  await send(
    [{ ...call(2, { 'session.id': MARK }, 'Said afterwards'), ...during(server.clock.now()) }],
    'b'.repeat(32),
  );
  expect(await isLeft('Said afterwards')).toBe(true);
});

test("a span without a time does not make a person's new trace count as from before their erasure", async () => {
  await admin.eraseContent({ user, reason });
  await send([{ ...call(2, { 'user.id': user }), ...during(0) }]);
  await send([{ ...root(), ...during(server.clock.now()) }]);
  expect(await runsAtTheEnd(1)).toMatchObject([{ user, input: MARK }]);
});

test("a second run that the trace of a person's run has made goes too, unless it is another's", async () => {
  await send([call(2), root()]);
  await send([span(1, { 'user.id': 'bob', note: 'Of another' })], 'b'.repeat(32));
  await runsAtTheEnd(2);
  await report();
  await report({ traceId: 'b'.repeat(32) });
  await admin.eraseContent({ user, reason });
  expect([await isLeft(), await isLeft('Of another')]).toEqual([false, true]);
});

test('a legal hold keeps late spans until it is lifted', async () => {
  await admin.eraseContent({ user, reason });
  await admin.changeSettings({ agent, legalHold: true });
  await send([call(2, { 'user.id': user })]);
  await until(async () => expect(await server.events({ type: 'ErasureFinished' })).toHaveLength(2));
  expect(await isLeft()).toBe(true);
  await admin.changeSettings({ agent, legalHold: false });
  await until(async () => expect(await isLeft()).toBe(false));
});
