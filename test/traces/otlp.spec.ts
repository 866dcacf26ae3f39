import { gzipSync } from 'node:zlib';
import { beforeEach, expect, test } from '@jest/globals';
import { context, trace } from '@opentelemetry/api';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { generateText, stepCountIs, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import fc from 'fast-check';
import protobuf from 'protobufjs';
import { v5 } from 'uuid';
import { z } from 'zod';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { chat, exported, said, span } from './spans.js';

const server = useServer();
const { admin } = server;
const agent = 'refunds';
beforeEach(() => admin.createAgent({ name: agent, config: { instructions: 'Never refund twice.' } }));

const JSON_TYPE = { 'content-type': 'application/json' };
const post = (body: unknown, headers = {}) =>
  server.http('POST', '/otlp/v1/traces', body, { ...JSON_TYPE, ...headers });
const traceId = (number: number) => number.toString(16).padStart(32, 'a');
const runOf = (number: number) => v5(`revline:trace:${traceId(number)}`, v5.URL);
const stepsOf = async (run: string) => (await admin.listSteps({ run })).items.map(({ step }) => step);

async function runsAfter(milliseconds: number, count: number) {
  await server.pass(milliseconds);
  return until(async () => {
    const { items } = await admin.listRuns({ limit: 1000 });
    expect(items).toHaveLength(count);
    return items;
  });
}

/** Two model calls, and then their root. */
function conversation(number: number, question = 'Where is it?') {
  const first = [said('system', 'Never refund twice.'), said('user', question)];
  const [which, answer] = [said('assistant', 'Which order?'), said('assistant', 'Shipped.')];
  const root = span(1, { 'user.id': 'ann' });
  const calls = [chat(2, first, [which]), chat(3, [...first, which, said('user', '1001')], [answer])];
  const spans = [...calls.map((call) => ({ ...call, parentSpanId: root.spanId })), root];
  return spans.map((each) => ({ ...each, traceId: traceId(number) }));
}

test.each([
  ['protobuf in gzip', ProtobufExporter, 'gzip'],
  ['JSON', JsonExporter, 'none'],
])("a stock exporter of %s makes a run of the AI SDK's spans", async (_name, Exporter, compression) => {
  const { token } = await admin.addMember({ name: 'shop', role: 'worker', agents: [agent] });
  const url = `${server.url}/v1/workspaces/default/otlp/v1/traces`;
  const provider = new NodeTracerProvider({
    resource: resourceFromAttributes({ 'revline.agent': agent, 'revline.revision': 1 }),
    spanProcessors: [
      new BatchSpanProcessor(new Exporter({ url, compression, headers: { authorization: `Bearer ${token}` } })),
    ],
  });
  // The caller is in another process, so that this root has a remote parent.
  const caller = { traceId: traceId(1), spanId: 'f'.repeat(16), traceFlags: 1, isRemote: true };
  const own = provider.getTracer('shop');
  const root = own.startSpan('request', {}, trace.setSpanContext(context.active(), caller));
  const inRoot = trace.setSpan(context.active(), root);
  const tracer = { startActiveSpan: (name, options, work) => own.startActiveSpan(name, options, inRoot, work) };

  const usage = { inputTokens: { total: 100, cacheRead: 40 }, outputTokens: { total: 10 } };
  const call = { type: 'tool-call', toolCallId: 'c1', toolName: 'find', input: '{"order":1001}' };
  const answers = [[{ type: 'reasoning', text: 'Hm.' }, call], [{ type: 'text', text: 'Shipped.' }]];
  await generateText({
    model: new MockLanguageModelV3({
      modelId: 'gpt-4o',
      doGenerate: async () => ({
        content: answers.shift(),
        finishReason: { unified: answers.length ? 'tool-calls' : 'stop' },
        usage,
        warnings: [],
      }),
    }),
    system: 'Never refund twice.',
    prompt: 'Order 1001',
    tools: { find: tool({ inputSchema: z.object({ order: z.number() }), execute: () => ({ status: 'shipped' }) }) },
    stopWhen: stepCountIs(2),
    experimental_telemetry: {
      isEnabled: true,
      tracer,
      metadata: { userId: 'ann', sessionId: 'talk-1', tags: ['vip'] },
    },
  });
  root.end();
  await provider.shutdown();

  expect(await runsAfter(5000, 1)).toMatchObject([
    {
      ...{ id: runOf(1), source: 'reported', status: 'completed', revision: 1, traceId: traceId(1) },
      ...{ user: 'ann', conversation: 'talk-1', tags: ['vip'] },
      usage: { inputTokens: 200, outputTokens: 20, cachedInputTokens: 80, cost: expect.any(Number) },
    },
  ]);
  expect(await admin.getRun({ run: runOf(1) })).toMatchObject({ input: 'Order 1001', output: 'Shipped.' });
  expect(await stepsOf(runOf(1))).toMatchObject([
    { role: 'user', content: 'Order 1001' },
    { role: 'assistant', tool_calls: [{ id: 'c1', function: { name: 'find', arguments: '{"order":1001}' } }] },
    { role: 'tool', name: 'find', content: '{"status":"shipped"}' },
    { role: 'assistant', content: 'Shipped.' },
  ]);
  expect((await admin.getRecall({ agent, revision: 1, tool: 'find' })).items).toHaveLength(1);
});

test('a trace makes the same one run, whatever the order, batching and repeats of its spans', async () => {
  const COUNT = 25;
  const spans = Array.from({ length: COUNT }, (_, number) => conversation(number)).flat();
  const shuffled = fc.shuffledSubarray([...spans, ...spans], { minLength: 2 * spans.length });
  const [[order, sizes]] = fc.sample(fc.tuple(shuffled, fc.infiniteStream(fc.integer({ min: 1, max: 15 }))), {
    seed: 18,
    numRuns: 1,
  });
  const batches = [];
  while (order.length > 0) batches.push(order.splice(0, sizes.next().value));
  const answers = await Promise.all(batches.map((batch) => post(exported(batch))));
  expect(answers.map(({ status, body }) => [status, body])).toEqual(batches.map(() => [200, {}]));

  await runsAfter(5000, COUNT);
  expect(await server.appended(async () => expect((await post(exported(spans))).body).toEqual({}))).toEqual([]);
  const runs = await runsAfter(5000, COUNT);
  expect(runs).toMatchObject(Array(COUNT).fill({ status: 'completed', user: 'ann', usage: { inputTokens: 200 } }));
  for (const { id } of runs)
    expect((await stepsOf(id)).map(({ content }) => content)).toEqual([
      'Where is it?',
      'Which order?',
      '1001',
      'Shipped.',
    ]);
});

test("spans outlast a restart. A root's error fails its run, and one without a root is lost", async () => {
  const [first, second, root] = conversation(1);
  const resource = { 'revline.agent': agent, 'revline.revision': 1, 'revline.position': 3, 'revline.unit': 'unit-1' };
  await post(exported([first, second, conversation(2)[0]], resource));
  await server.restart();
  await post(exported([{ ...root, error: 'Timed out' }], {}));
  expect(await runsAfter(5000, 1)).toMatchObject([{ status: 'failed', steps: 4, conversation: 'unit-1' }]);
  expect((await admin.getRun({ run: runOf(1) })).output).toBe('Timed out');
  expect((await server.events({ type: 'RunReported' }))[0].entry.data.position).toBe(3);
  await runsAfter(3_600_000, 2);
  expect(await admin.getRun({ run: runOf(2) })).toMatchObject({ status: 'failed', reason: 'worker-lost', steps: 2 });
});

test("a failure is put down to the provider only if the last model call's error shows a 429 or 5xx", async () => {
  const types = [
    [undefined, '503'],
    [undefined, 'openai.RateLimitError'],
    [undefined, '400'],
    ['429', undefined],
  ];
  const spans = types.flatMap((ofCalls, number) => {
    const [first, second, root] = conversation(number);
    const calls = [first, second].map((call, at) =>
      ofCalls[at] ? { ...call, error: '', attributes: { ...call.attributes, 'error.type': ofCalls[at] } } : call,
    );
    return [...calls, { ...root, error: 'It failed' }];
  });
  await post(exported(spans, { 'revline.agent': agent, 'revline.revision': 1 }));
  await runsAfter(5000, types.length);
  const excused = (await server.events({ type: 'RunReported' })).filter(({ entry }) => entry.data.cause);
  expect(excused.map(({ entry }) => entry.data.run).sort()).toEqual([runOf(0), runOf(1)].sort());
});

test('the partial success says why spans were not stored', async () => {
  const [first, second] = conversation(1);
  const sent = exported([first, second, { ...second, traceId: 'AAAA' }], { 'service.name': 'shop' });
  expect(await server.appended(() => post(sent))).toEqual([]);
  expect((await post(sent)).body).toEqual({
    partialSuccess: {
      rejectedSpans: '3',
      errorMessage: expect.stringMatching(/^2 not stored: revline.agent.* 1 not stored: a trace id/),
    },
  });
});

test('an error is a google.rpc.Status, in the encoding of the request', async () => {
  const { token } = await admin.addMember({ name: 'eve', role: 'auditor' });
  const gzip = { 'content-encoding': 'gzip' };
  const answers = await Promise.all([
    post({}, { authorization: 'Bearer wrong' }),
    post({}, { authorization: `Bearer ${token}` }),
    post('{"resourceSpans": ['),
    post({ resourceSpans: 7 }),
    post({}, gzip),
    post(gzipSync(Buffer.alloc(21 * 2 ** 20)), gzip),
    post({ resourceSpans: [{ scopeSpans: [{ spans: Array(10_001).fill({}) }] }] }),
    post({}, { 'content-type': 'text/plain' }),
  ]);
  expect(answers.map(({ status, body }) => `${status} ${body.code}`).join()).toBe(
    '401 16,403 7,400 3,400 3,400 3,413 8,413 8,415 3',
  );

  const response = await fetch(`${server.url}/v1/workspaces/default/otlp/v1/traces`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/x-protobuf' },
    body: Buffer.from([0x0a, 0x7f]),
  });
  const Status = protobuf
    .parse('message S { optional int32 code = 1; optional string message = 2; }')
    .root.lookupType('S');
  expect([response.status, response.headers.get('content-type')]).toEqual([400, 'application/x-protobuf']);
  expect(Status.decode(Buffer.from(await response.arrayBuffer()))).toMatchObject({
    code: 3,
    message: expect.stringContaining('no Export'),
  });
});

test('hidden source withholds spans, and their system prompt is in no transcript', async () => {
  await post(exported(conversation(1)));
  await runsAfter(5000, 1);
  const everything = async () =>
    JSON.stringify([await server.events({ type: 'SpansReceived' }), await server.events({ type: 'RunReported' })]);
  expect(await everything()).toContain('Never refund twice');
  const scoped = await server.member('eve', 'auditor', [agent]);
  expect((await scoped.listEvents({ type: 'SpansReceived' })).items).toEqual([]);
  await server.restart({ hideAgentSource: true });
  expect(await everything()).toContain('Which order?');
  expect(await everything()).not.toContain('Never refund twice');
});

test('erasing a run erases its spans and no others, and a repeat does not bring them back', async () => {
  const sent = exported([...conversation(1, 'I am Ann Private'), ...conversation(2, 'I am Bob Public')]);
  await post(sent);
  await runsAfter(5000, 2);
  await admin.eraseContent({ run: runOf(1), reason: 'She asked' });
  await post(sent);
  expect(await server.everyByte()).not.toContain('Ann Private');
  const { items } = await admin.searchContent({ text: 'Bob Public' });
  expect(items.map(({ type }) => type)).toEqual(['SpansReceived', 'RunReported']);
});

test('a trace that is erased before its end makes no run', async () => {
  await post(exported(conversation(1, 'I am Ann Private')));
  await admin.eraseContent({ text: 'Ann Private', reason: 'She asked' });
  await server.pass(5000);
  await until(async () => expect(await server.events({ type: 'TraceDropped' })).toHaveLength(1));
  expect((await admin.listRuns({})).items).toEqual([]);
});

test('a page of the log counts spans by their size', async () => {
  for (const number of [1, 2])
    await post(exported([{ ...span(1, { note: 'x'.repeat(2 ** 23) }), traceId: traceId(number) }]));
  expect((await admin.listEvents({ type: 'SpansReceived' })).items).toHaveLength(1);
});

test('spans in a report or a finish give what the run lacks', async () => {
  const spans = conversation(1);
  const time = '2027-01-01T00:00:00Z';
  const report = { agent, revision: 1, startedAt: time, endedAt: time, outcome: 'completed', spans };
  const usage = { model: 'gpt-4o', inputTokens: 7, outputTokens: 1 };
  await admin.reportRuns({
    runs: [
      { ...report, id: runOf(1) },
      { ...report, id: runOf(2), usage, output: 'Mine' },
    ],
  });
  const { id, lease } = await admin.requestRun({ agent, claim: true });
  for (let sent = 0; sent < 2; sent++) await admin.finishRun({ run: id, lease, outcome: 'completed', spans });
  expect(await Promise.all([runOf(1), runOf(2), id].map((run) => admin.getRun({ run })))).toMatchObject([
    { steps: 4, input: 'Where is it?', output: 'Shipped.', user: 'ann', usage: { inputTokens: 200 } },
    { steps: 4, output: 'Mine', usage: { inputTokens: 7 } },
    { steps: 4, status: 'completed', usage: { inputTokens: 200 } },
  ]);
});
