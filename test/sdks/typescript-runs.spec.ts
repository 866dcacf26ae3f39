import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { expect, jest, test } from '@jest/globals';
import { context, propagation, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { APICallError, generateText, RetryError } from 'ai';
import { bucketOf } from '../../sdks/typescript/src/release.js';
import { ModelServer, USAGE } from '../support/model-server.js';
import { until } from '../support/until.js';
import { agent, useApplication } from './application.js';

const config = {
  instructions: 'Help {{name}}, {{tone}}.',
  model: 'openai:gpt-4o',
  variables: { name: null, tone: 'kindly' },
};
const app = useApplication(config);
const { server } = app;
const variables = { name: 'Ann' };
const revisionOf = (client, conversation?: string) =>
  client.run(agent, { variables, conversation }, (run) => run.revision);
const codeOf = (client) =>
  revisionOf(client).then(
    () => 'ran',
    ({ code }) => code,
  );

test('a run gets its instructions, and is recorded as it was, with its scores behind it', async () => {
  const revline = app.client();
  const input = [{ role: 'user', content: 'Half an emoji: \ud83d, and \\ud83d', id: 2n ** 64n }];
  const options = { input, variables: { ...variables, undeclared: 'x' }, conversation: 'c-1', user: 7, tags: ['eu'] };
  const { id, ...seen } = await revline.run(agent, options, async (run) => {
    input.push({ role: 'assistant', content: 'Done.' });
    run.record(input.slice(1), { inputTokens: 10, outputTokens: 2, inputTokenDetails: { cacheReadTokens: 4 } });
    run.record({ role: 'assistant', content: 'Bye.' }, { inputTokens: undefined });
    revline.score(run.id, 'liked', false);
    return { id: run.id, instructions: run.instructions, mode: run.mode, writes: run.writes };
  });
  revline.score(id, 'liked', true);
  expect(seen).toEqual({ instructions: 'Help Ann, kindly.', mode: 'dry-run', writes: 'simulated' });

  expect(await revline.close(30_000)).toBe(true);
  const run = await server.admin.getRun({ run: id });
  expect(run).toMatchObject({ source: 'reported', status: 'completed', revision: 1, steps: 2, output: seen });
  expect(id).toMatch(/^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab]/);
  expect(run).toMatchObject({ conversation: 'c-1', user: '7', tags: ['eu'] });
  expect(run.input).toEqual([{ role: 'user', content: 'Half an emoji: \ufffd, and \\ud83d', id: String(2n ** 64n) }]);
  expect(run.variables).toEqual(variables);
  expect(run.usage).toMatchObject({ inputTokens: 10, outputTokens: 2, cachedInputTokens: 4, cost: expect.any(Number) });
  expect((await server.admin.getEvaluations({ agent, revision: 1 })).scores).toMatchObject([
    { name: 'liked', count: 1, mean: 1 },
  ]);
  expect([revline.stats.sent, app.errors, app.spooled()]).toEqual([3, [], []]);
});

test('a throw fails the run and is thrown on, and a missing variable fails it before the handler', async () => {
  const revline = app.client();
  const [error, handler] = [new Error('No model.'), jest.fn()];
  await expect(revline.run(agent, { variables }, () => Promise.reject(error))).rejects.toBe(error);
  await expect(revline.run(agent, {}, handler)).rejects.toMatchObject({ code: 'missing-variable' });
  await expect(revline.run('absent', {}, handler)).rejects.toMatchObject({ status: expect.any(Number) });
  expect(handler).not.toHaveBeenCalled();
  await revline.flush(30_000);
  expect(await app.runs()).toMatchObject([
    { status: 'failed', output: 'No model.' },
    { status: 'failed', output: 'The run lacks a value for: name.' },
  ]);
});

test("only a model client's 429 or 5xx is put down to the provider", async () => {
  class OpenAIError extends Error {}
  class RateLimitError extends OpenAIError {}
  const answered = (statusCode: number) =>
    new APICallError({ message: 'No', url: server.url, requestBodyValues: {}, statusCode });
  const errors = [
    new RetryError({ message: 'No', reason: 'maxRetriesExceeded', errors: [answered(503)] }),
    new Error('No', { cause: Object.assign(new RateLimitError(), { status: 429 }) }),
    answered(400),
    Object.assign(new Error('Of my own server'), { status: 500 }),
  ];
  const client = app.client();
  for (const error of errors)
    await expect(client.run(agent, { variables }, () => Promise.reject(error))).rejects.toBe(error);
  await client.flush(60_000);
  const reported = (await server.events()).filter(({ entry }) => entry.type === 'RunReported');
  expect(reported.map(({ entry }) => entry.data.cause)).toEqual(['provider', 'provider', undefined, undefined]);
});

test('an activation, a rollback, a promotion and a stop reach the process, and the last holds in an outage', async () => {
  const revline = app.client();
  expect(await revisionOf(revline)).toBe(1);
  await app.activate({ ...config, instructions: 'Help more.' });
  await until(async () => expect(await revisionOf(revline)).toBe(2));
  await server.admin.rollBack({ agent });
  await until(async () => expect(await revisionOf(revline)).toBe(1));
  await server.admin.promoteAgent({ agent });
  await until(async () => expect(await revline.run(agent, { variables }, (run) => run.writes)).toBe('real'));
  await server.admin.stopAgent({ agent });
  await until(async () => expect(await codeOf(revline)).toBe('agent-paused'));
  await app.inOutage(async () =>
    expect([await codeOf(revline), await codeOf(app.client())]).toEqual(['agent-paused', 'agent-paused']),
  );
});

test('a first run prefers a fresh release to the stored one', async () => {
  const earlier = app.client();
  await revisionOf(earlier);
  await earlier.close(30_000);
  await app.activate({ ...config, instructions: 'Help more.' });
  // However slow the machine, the second that it may wait does not pass.
  const { setTimeout } = globalThis;
  jest
    .spyOn(globalThis, 'setTimeout')
    .mockImplementation((work, time, ...rest) => setTimeout(work, time === 1000 ? 30_000 : time, ...rest));
  expect(await revisionOf(earlier)).toBe(2);
  jest.restoreAllMocks();
});

test('with no release stored, a run in an outage throws after ten seconds', async () => {
  const { setTimeout } = globalThis;
  await app.inOutage(async () => {
    jest
      .spyOn(globalThis, 'setTimeout')
      .mockImplementation((work, time, ...rest) => setTimeout(work, time === 10_000 ? 1 : time, ...rest));
    await expect(revisionOf(app.client())).rejects.toThrow(
      /^Cannot reach Revline at .* No release of "refunds" is stored yet/,
    );
    jest.restoreAllMocks();
  });
});

test('a revoked token deletes the stored release, refuses runs, and leaves the spool to the next token', async () => {
  const revline = app.client();
  const id = await revline.run(agent, { variables }, async (run) => {
    expect(app.files(/release/)).toHaveLength(1);
    await server.admin.removeMember({ member: 'app' });
    return run.id;
  });
  expect(await revline.flush(30_000)).toBe(false);
  expect([await codeOf(revline), app.files(/release/), app.spooled().length]).toEqual(['unauthenticated', [], 1]);
  await revline.close(30_000);

  const { token } = await server.admin.addMember({ name: 'next', role: 'worker' });
  expect(await app.client({ token }).flush(30_000)).toBe(true);
  expect(await app.runs()).toMatchObject([{ id }]);
});

test('a token that may read but not report is refused runs, until it may', async () => {
  const { token } = await server.admin.addMember({ name: 'al', role: 'auditor' });
  const revline = app.client({ token });
  await revisionOf(revline);
  await revline.flush(30_000);
  expect([await codeOf(revline), app.files(/release/)]).toEqual(['forbidden', []]);
  await server.admin.changeMember({ member: 'al', role: 'worker' });
  await revline.flush(30_000);
  await until(async () => expect([await codeOf(revline), app.files(/release/).length]).toEqual(['ran', 1]));
});

test('a withheld configuration is refused, and not stored', async () => {
  await app.inOutage(async () => {}, { hideAgentSource: true });
  const { token } = await server.admin.addMember({ name: 'ops', role: 'operator' });
  expect(await codeOf(app.client({ token }))).toBe('source-hidden');
  expect(() => app.files(/release/)).toThrow('ENOENT');
  expect(await app.client().run(agent, { variables }, (run) => run.instructions)).toBe('Help Ann, kindly.');
});

test('during a rollout it assigns by itself, offline too, and the server counts those runs', async () => {
  await server.admin.forkRevision({ agent, config: { ...config, instructions: 'Help more.' } });
  await server.http('POST', `/agents/${agent}/revisions/2/rollout`, { phases: [{ percent: 50 }] });
  const { salt } = (await server.http('GET', `/agents/${agent}/release`)).body.rollout;
  const revline = app.client();
  await revisionOf(revline);
  const conversations = [undefined, ...Array.from({ length: 30 }, (_, index) => `c-${index}`)];
  await app.inOutage(() => Promise.all(conversations.map((conversation) => revisionOf(revline, conversation))));
  await until(async () => expect(await revline.flush()).toBe(true));

  const runs = await app.runs();
  expect(runs).toHaveLength(32);
  const reports = (await server.events()).filter(({ entry }) => entry.type === 'RunReported');
  expect(reports.map(({ entry }) => entry.data.counted)).toEqual(runs.map(() => true));
  expect(runs).toMatchObject(
    runs.map(({ id, conversation }) => ({
      revision: bucketOf(salt, conversation ?? id) < 5000 ? 2 : 1,
    })),
  );
});

test("the Vercel AI SDK's spans inside a run are marked, and become its transcript and usage", async () => {
  const revline = app.client();
  const marks = [];
  const spy = { onStart() {}, onEnd: (span) => marks.push(span.attributes['revline.run']) };
  const tracer = new NodeTracerProvider({ spanProcessors: [revline.spanProcessor, spy] }).getTracer('test');
  const standIn = await ModelServer.start();
  standIn.otherwise = ({ body }) => ({ text: `On ${body.messages.at(-1).content}` });
  const model = createOpenAICompatible({ name: 'stand-in', baseURL: standIn.baseUrl })('gpt-4o');
  const ask = (prompt: string) => generateText({ model, prompt, experimental_telemetry: { isEnabled: true, tracer } });
  const answer = (input: string) => revline.run(agent, { input, variables }, (run) => ask(input).then(() => run.id));
  const [first, second] = await Promise.all([answer('one'), answer('two'), ask('outside')]).finally(() =>
    standIn.close(),
  );
  expect(new Set(marks)).toEqual(new Set([first, second, undefined]));

  await revline.flush(30_000);
  expect(await app.runs()).toMatchObject([{ usage: USAGE }, { usage: USAGE }]);
  const transcript = JSON.stringify(await server.admin.listSteps({ run: second }));
  expect(transcript).toContain('On two');
  expect(transcript).not.toMatch(/On one|outside/);
});

test('with a stock provider and exporter and nothing else, a run has its transcript, and is there once', async () => {
  const headers = { authorization: `Bearer ${app.token}` };
  const exporter = new OTLPTraceExporter({ url: `${server.url}/v1/workspaces/default/otlp/v1/traces`, headers });
  const provider = new NodeTracerProvider({
    resource: resourceFromAttributes({ 'revline.agent': agent, 'revline.revision': 1 }),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  const standIn = await ModelServer.start();
  standIn.script({ text: 'It has shipped.' });
  const model = createOpenAICompatible({ name: 'stand-in', baseURL: standIn.baseUrl })('gpt-4o');
  const revline = app.client();
  provider.register();
  try {
    const ask = () => generateText({ model, prompt: 'Where?', experimental_telemetry: { isEnabled: true } });
    await trace.getTracer('http').startActiveSpan('POST /chat', async (request) => {
      await revline.run(agent, { variables }, async () => (await ask()).text);
      request.end();
    });
  } finally {
    for (const api of [trace, context, propagation]) api.disable();
    await Promise.all([provider.shutdown(), standIn.close()]);
  }
  await revline.flush(30_000);
  expect(await app.runs()).toMatchObject([{ input: 'Where?', steps: 2, usage: USAGE }]);
  const types = (await server.events()).map(({ entry }) => entry.type);
  expect([types.includes('TraceDropped'), types.includes('SpansReceived')]).toEqual([true, false]);
});
