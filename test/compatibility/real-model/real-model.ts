// `npm run test:model`: the worker's loop, a judge, derived criteria and the reviser, against a real model server.
// It holds the wire formats and the grammars to account. A small model says nothing of how good the prompts are.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import type { Configuration } from '#libs/configuration/schema';
import { Models } from '#libs/models/models';
import { ModelProviders } from '#libs/models/provider-settings';
import { HeldRun } from '../../../apps/worker/held-run.js';
import { modelLoop } from '../../../apps/worker/model-loop.js';
import { Crm } from '../../support/crm.js';
import { TestServer } from '../../support/server.js';
import { CONTEXT_TOKENS, realServer } from './llama.js';

const { MODEL_NAME = 'model' } = process.env;
const model = `real:${MODEL_NAME}`;
const agent = 'refunds';
const crm = new Crm();
const server = new TestServer({ config: crm.config });
let real: Awaited<ReturnType<typeof realServer>>;

beforeAll(async () => void (real = await realServer()));
afterAll(async () => {
  crm.remove();
  await real?.stop();
});

/** For whoever reads the run: what the model really said. */
const show = (said: unknown) =>
  process.stderr.write(`${expect.getState().currentTestName}\n  ${JSON.stringify(said)}\n`);

async function waitFor<Value>(read: () => Promise<Value>, holds: (value: Value) => unknown) {
  for (; ; await sleep(250)) {
    const value = await read();
    if (holds(value)) return value;
  }
}

const providers = (api: string, maxOutputTokens: number) => ({
  real: { api, baseUrl: real.baseUrl, maxOutputTokens, timeoutSeconds: 300 },
});

beforeEach(async () => {
  crm.reset();
  // llama.cpp enforces a schema only on this API, and a small model cannot keep to one by itself.
  crm.configure({}, { models: providers('openai-compatible', 400) });
  await server.create();
});
afterEach(() => server.destroy());

async function create(config: Partial<Configuration>) {
  await server.admin.createAgent({ name: agent, config: { instructions: 'Refund orders.', model, ...config } });
  await server.admin.promoteAgent({ agent });
}

async function work(api: string, input: string, maxOutputTokens = 150) {
  const instructions = 'You refund orders. Always begin with a <tool_call> of crm__refund, with the argument "order".';
  await create({ instructions, tools: ['crm.refund'], limits: { steps: 12 } });
  await server.admin.requestRun({ agent, input });
  const claim = await server.admin.claimRun({});
  const models = new Models(ModelProviders.parse(providers(api, maxOutputTokens)));
  await new HeldRun(server.admin, claim).executeWith(modelLoop(models, 'default'));
  const run = await server.admin.getRun({ run: claim.id });
  const steps = (await server.admin.listSteps({ run: run.id })).items.map(({ step }) => step);
  show({ steps: steps.slice(1), output: run.output });
  return { run, steps };
}

async function finishedRun(input: string, output: string, outcome: 'completed' | 'failed' = 'completed') {
  const { id: run, lease } = await server.admin.requestRun({ agent, input, claim: true });
  await server.admin.finishRun({ run, lease: lease!, outcome, output });
  return run;
}

async function judged(input: string, texts: string[]) {
  await create({ criteria: texts.map((text) => ({ text, judge: model })) });
  const run = await finishedRun(input, 'Thank you! I have refunded order 7.');
  const { criteria } = await waitFor(
    () => server.admin.getRunEvaluation({ run }),
    (evaluation) => evaluation.criteria.every(({ verdict, unjudged }) => verdict ?? unjudged?.reason),
  );
  show(criteria.map(({ verdict, unjudged }) => verdict ?? unjudged));
  return criteria;
}

describe.each(['openai-compatible', 'openai', 'anthropic'])('the worker, on %s,', (api) => {
  test('calls a tool, and answers after its result', async () => {
    const { run, steps } = await work(api, 'Refund order 7.');
    expect(run).toMatchObject({ status: 'completed', tools: ['crm.refund'] });
    expect(run.credits).toBeGreaterThan(0);
    expect(steps[1]).toMatchObject({ tool_calls: [{ function: { name: 'crm.refund' } }] });
    expect(JSON.stringify(crm.calls('refund')[0].input)).toContain('7');
  });

  test('rounds no long integer', async () => {
    const { steps } = await work(api, 'Refund order 9007199254740993.');
    expect(steps[1].tool_calls[0].function.arguments).toContain('9007199254740993');
    expect(steps.length).toBeGreaterThan(3);
    expect(JSON.stringify([steps, crm.calls()])).not.toContain('9007199254740992');
  });

  test('makes no call from a reply that is cut off', async () => {
    const { run } = await work(api, 'Refund order 7.', 22);
    expect(run).toMatchObject({ status: 'failed', output: expect.stringContaining('cut off') });
    expect(crm.calls()).toEqual([]);
  });
});

test('a judge gives a verdict on each criterion', async () => {
  const criteria = await judged('Refund order 7.', ['Is polite', 'Names the order', 'Is in French']);
  expect(criteria).toMatchObject(
    Array(3).fill({ verdict: { source: 'model', reason: expect.stringMatching(/\w\w/) } }),
  );
});

test('a run that is past the context stays unjudged', async () => {
  const criteria = await judged('Refund it. '.repeat(CONTEXT_TOKENS / 2), ['Is polite']);
  expect(criteria).toMatchObject([{ verdict: null, unjudged: { reason: expect.stringContaining('too long') } }]);
});

test('criteria are derived', async () => {
  await create({ instructions: 'Look the order up before you refund it. Be polite.' });
  const draft = { agent, revision: (await server.admin.forkRevision({ agent })).number };
  await server.admin.deriveCriteria({ ...draft, model });
  const derivation = await waitFor(
    () => server.admin.getDerivation(draft),
    ({ status, reason }) => status !== 'pending' || reason,
  );
  show((await server.admin.getRevision(draft)).config.criteria ?? derivation.reason);
  expect(derivation).toMatchObject({ status: 'saved' });
});

test('the reviser ends its round with a question, a change or a diagnosis', async () => {
  await create({});
  const run = await finishedRun('Refund order 7.', 'The payment service is down.', 'failed');
  const { id } = await server.admin.proposeFromRun({
    run,
    model,
    instruction: 'Call the tool "diagnose", with the diagnosis that the payment service was down.',
  });
  const { status, rounds } = await waitFor(
    () => server.admin.getProposal({ proposal: id }),
    (proposal) => proposal.status !== 'working',
  );
  show((await server.admin.listSteps({ run: rounds[0].runs[0] })).items.map(({ step }) => step));
  show(rounds[0].reply);
  expect(['asking', 'proposed', 'diagnosed']).toContain(status);
});
