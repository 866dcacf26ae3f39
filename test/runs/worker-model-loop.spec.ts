import { afterEach, beforeEach, expect, test } from '@jest/globals';
import type { Configuration } from '#libs/configuration/schema';
import { Models } from '#libs/models/models';
import { ModelProviders } from '#libs/models/provider-settings';
import { textOf } from '../../apps/worker/gateway-client.js';
import { modelLoop } from '../../apps/worker/model-loop.js';
import { Worker } from '../../apps/worker/worker.js';
import { useCrm } from '../support/crm.js';
import { askedApproval, eventually } from '../support/gateway.js';
import { ModelServer } from '../support/model-server.js';
import { useServer } from '../support/server.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const agent = 'refunds';
const calling = (name: string, input: unknown = {}) => ({ toolCalls: [{ name, input }] });
let model: ModelServer;
let stopWorker: () => Promise<void>;

beforeEach(async () => {
  model = await ModelServer.start();
  const local = { api: 'openai-compatible', baseUrl: model.baseUrl, credits: { input: 1000, output: 2000 } };
  const execute = modelLoop(new Models(ModelProviders.parse({ local })), 'default');
  const client = await server.member('worker-1', 'worker');
  const worker = new Worker({
    client,
    execute,
    concurrency: 2,
    leaseSeconds: 1,
    onStart() {},
    onEnd() {},
    onOutage() {},
  });
  const working = worker.work();
  stopWorker = async () => {
    worker.drain();
    await worker.giveUp();
    await working;
  };
});

afterEach(async () => {
  await stopWorker();
  await model.close();
});

async function request(config: Partial<Configuration> = {}, input?: unknown) {
  const base = {
    instructions: 'Be brief, says the SOURCE.',
    model: 'local:m',
    tools: ['crm.find_customer', 'crm.refund'],
  };
  await server.admin.createAgent({ name: agent, config: { ...base, ...config } });
  await server.admin.promoteAgent({ agent });
  return (await server.admin.requestRun({ agent, input })).id;
}

const ended = (run: string) =>
  eventually(async () => {
    const now = await server.admin.getRun({ run });
    return now.finishedAt === null ? undefined : now;
  });
const transcript = async (run: string) => (await server.admin.listSteps({ run })).items.map(({ step }) => step);
const sent = (index: number) => JSON.stringify(model.requests[index].body);

test('the model gets the variables filled in and the parameters, and is not called where a value is lacking', async () => {
  const config = {
    instructions: 'Help {{customer}}.',
    variables: { customer: null },
    parameters: { temperature: 0.2 },
  };
  model.script({ text: 'Done' });
  expect(await ended(await request(config))).toMatchObject({ status: 'failed', reason: 'missing-variable' });
  await ended((await server.admin.requestRun({ agent, variables: { customer: 'Ann' } })).id);
  expect(model.requests).toMatchObject([{ body: { temperature: 0.2, messages: [{ content: 'Help Ann.' }, {}] } }]);
});

test('the model gets the instructions, skills, files and tools, and the transcript none of the source', async () => {
  const upload = async (text: string) => (await server.admin.uploadFile({ content: Buffer.from(text) })).id;
  const files = [{ name: 'policy.md', file: await upload('Small SOURCE file') }];
  const large = { name: 'all.txt', file: await upload(`${'x'.repeat(70_000)} large SOURCE file`) };
  const skills = [{ name: 'tone', instructions: 'Skill SOURCE', files: [large] }];
  model.script(calling('read_attached_file', { name: 'tone/all.txt', page: 3 }), calling('crm.refund'), {
    text: 'Done',
  });
  const run = await request({ files, skills }, { order: 7 });

  expect(await ended(run)).toMatchObject({
    status: 'completed',
    output: 'Done',
    credits: 3 * 26,
    usage: { inputTokens: 3 * 12, outputTokens: 3 * 7, cost: null },
    tools: ['crm.refund'],
  });
  expect(sent(0)).toMatch(/says the SOURCE.*Skill SOURCE.*Small SOURCE file/);
  expect(sent(0)).not.toContain('large SOURCE file');
  expect(sent(2)).toMatch(/large SOURCE file.*refund is call 1/);
  const steps = await transcript(run);
  expect(steps).toMatchObject([
    { role: 'user', content: '{"order":7}' },
    ...[{ role: 'assistant' }, { role: 'tool' }],
    ...[{ tool_calls: [{ function: { name: 'crm.refund' } }] }, { content: expect.stringContaining('is not kept') }],
    { role: 'assistant', content: 'Done' },
  ]);
  expect(JSON.stringify(steps)).not.toMatch(/SOURCE|is call/);
});

test('with consent to record fixtures, the transcript keeps the replies', async () => {
  model.script(async () => {
    await server.admin.changeSettings({ agent, recordFixtures: true });
    return calling('crm.find_customer');
  });
  model.script({ text: 'Done' });
  const run = await request();
  await ended(run);
  expect(await transcript(run)).toContainEqual(expect.objectContaining({ content: 'find_customer is call 1' }));
});

test('a run that waits for approval rides out a restart, and writes once', async () => {
  model.script(calling('crm.refund'), { text: 'Done' });
  const run = await request({ gates: ['crm.refund'] });
  const approval = await askedApproval(server.admin, run);
  await server.restart({ port: Number(new URL(server.url).port) });
  await eventually(() => server.admin.approveCall({ approval }).catch(() => undefined));
  expect(await ended(run)).toMatchObject({ status: 'completed', steps: 4 });
  expect(crm.calls()).toHaveLength(1);
});

test('a stop ends the model call in progress', async () => {
  model.script('hang');
  await request();
  await eventually(() => model.open === 1);
  await server.admin.stopAgent({ agent });
  await eventually(() => model.open === 0);
  expect(model.requests).toHaveLength(1);
});

test.each([
  [{ steps: 3 }, 'limit-steps', 1],
  [{ credits: 25 }, 'limit-credits', 0],
])('past the limits %j the run fails, and makes no further call', async (limits, reason, calls) => {
  model.otherwise = calling('crm.refund');
  expect(await ended(await request({ limits }))).toMatchObject({ status: 'failed', reason });
  expect(crm.calls()).toHaveLength(calls);
});

test('a provider that is busy is tried again', async () => {
  model.script({ status: 429, headers: { 'retry-after': '0' } }, { text: 'Done' });
  expect(await ended(await request({ tools: [] }))).toMatchObject({ status: 'completed' });
});

test.each([
  [503, 'provider'],
  [400, undefined],
])("a run that fails on a provider's %i has the cause %s, by which a guard leaves it out", async (status, cause) => {
  model.script(...Array(5).fill({ status, headers: { 'retry-after': '0' } }));
  const { id: run } = await ended(await request({ tools: [] }));
  expect((await server.events({ run, type: 'RunFinished' }))[0].entry.data.cause).toBe(cause);
});

test.each([
  [{ model: 'sonnet' }, { text: '' }, 'The model must be "provider:model"'],
  [{}, { text: 'Half an', stop: 'length' as const }, 'cut off'],
  [{}, { ...calling('crm.refund'), stop: 'length' as const }, 'cut off'],
  [{}, { status: 400, message: 'Tools are off here' }, 'It says: Tools are off here'],
])('%j with the answer %j fails the run, and says why', async (config, answer, why) => {
  model.script(answer);
  expect(await ended(await request(config))).toMatchObject({ status: 'failed', output: expect.stringContaining(why) });
  expect(crm.calls()).toEqual([]);
});

test('the model is told of each call that cannot be made, and the run goes on', async () => {
  const long = '{"id": 9007199254740993}';
  const toolCalls = [
    { name: 'crm.find_customer', input: '' },
    ...['{"id":', '[7]', long].map((input) => ({ name: 'crm.refund', input })),
    { name: 'constructor', input: {} },
  ];
  model.script({ toolCalls }, calling('crm.refund', { id: '9007199254740993' }), { text: '<think>Hm.</think>Done' });
  const run = await request();
  expect(await ended(run)).toMatchObject({ status: 'completed', output: 'Done' });
  expect(crm.calls().map(({ input }) => input)).toEqual([{}, { id: '9007199254740993' }]);

  const told = ['not valid JSON', 'not a JSON object', 'put it in quotes', 'no tool "constructor"'].map((fault) => ({
    content: expect.stringContaining(fault),
  }));
  expect(model.requests[1].body.messages.slice(-4)).toMatchObject(told);
  const steps = await transcript(run);
  expect(steps.slice(3, 7)).toMatchObject(told.map((step) => ({ ...step, is_error: true })));
  expect(steps[1].tool_calls[3].function).toEqual({ name: 'crm.refund', arguments: long });
});

test.each([
  ['Found 1.', { id: 7 }, 'Found 1.\n{"id":7}'],
  ['{ "id": 9007199254740993 }', { id: '9007199254740993' }, '{ "id": 9007199254740993 }'],
  ['Found 1.', { result: 'Found 1.' }, 'Found 1.'],
])('of the text %j beside the data %j, the model sees %j', (text, structuredContent, seen) => {
  expect(textOf({ content: [{ type: 'text', text }], structuredContent })).toBe(seen);
});

test('of a list of models, it takes the first whose provider it has', async () => {
  model.script({ text: 'Done' });
  const run = await request({ model: ['Big (preview)', 'local:second', 'local:third'] });
  expect(await ended(run)).toMatchObject({ status: 'completed' });
  expect(model.requests).toMatchObject([{ body: { model: 'second' } }]);
});
