import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { generateText, readUIMessageStream, simulateReadableStream, stepCountIs, streamText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { z } from 'zod';
import { asStep } from '#libs/agent-loop/transcript';
import { toolUseIn } from '#libs/transcripts/reader';
import { eventually, JudgedAgent } from '../support/judged-agent.js';
import { collect, useServer } from '../support/server.js';

const FIND = { name: 'crm__find', arguments: { order: 1001 } };

/**
 * One short conversation, as these serialised it: openai 3.77, anthropic 2.25, google-genai 3.12, langchain-core 1.9 and
 * boto3 1.45 for Python, and @google/genai 2.32 and @langchain/core 1.5. The model's answers were scripted.
 */
const RECORDED = readFileSync('test/evaluations/transcripts.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function expectOneCall(steps: unknown) {
  const { calls, firstUnread } = toolUseIn(JSON.parse(JSON.stringify(steps)));
  expect([calls, firstUnread]).toMatchObject([[FIND], undefined]);
}

test.each(RECORDED)('the one call is read from $form', ({ steps }) => expectOneCall(steps));

test("and from the worker's own steps, and each form of the Vercel AI SDK", async () => {
  const toolCalls = [{ id: 'c1', name: FIND.name, arguments: JSON.stringify(FIND.arguments) }];
  expectOneCall([asStep({ role: 'assistant', text: '', toolCalls })]);

  const call = { type: 'tool-call', toolCallId: 'c1', toolName: FIND.name, input: '{"order":1001}' };
  const end = (unified: string) => ({ finishReason: { unified }, usage: { inputTokens: {}, outputTokens: {} } });
  const answers = [
    { content: [{ type: 'reasoning', text: 'Hm.' }, call], ...end('tool-calls'), warnings: [] },
    { content: [{ type: 'text', text: 'No refund is due.' }], ...end('stop'), warnings: [] },
  ];
  const model = new MockLanguageModelV3({
    doGenerate: async () => answers.shift(),
    doStream: async () => ({ stream: simulateReadableStream({ chunks: [call, { type: 'finish', ...end('stop') }] }) }),
  });
  const tools = { [FIND.name]: tool({ inputSchema: z.object({ order: z.number() }), execute: () => 'shipped' }) };
  const result = await generateText({ model, tools, prompt: 'Order 1001', stopWhen: stepCountIs(2) });
  const stream = streamText({ model, tools, prompt: 'Order 1001' }).toUIMessageStream();
  const shown = (await collect(readUIMessageStream({ stream }))).at(-1);
  for (const steps of [result.response.messages, result.steps, [result], result.steps[0].toolCalls, [shown]])
    expectOneCall(steps);
});

test('only the assistant calls, its long integers keep their digits, and a built-in tool has a name', () => {
  const { calls, firstUnread } = toolUseIn([
    { role: 'user', content: [{ type: 'tool_use', name: 'quoted' }, { type: 'hologram' }] },
    { role: 'tool', content: [{ functionCall: { name: 'quoted' } }] },
    { role: 'assistant', function_call: { name: 'find', arguments: '{"id":9007199254740993}' }, usage: { tokens: 1 } },
    { type: 'function_call', name: 'cut', arguments: '{"id' },
    { type: 'web_search_call', id: 'w1', action: { query: 'x' } },
  ]);
  expect(firstUnread).toBeUndefined();
  expect(calls).toMatchObject([
    { name: 'find', arguments: { id: '9007199254740993' } },
    { name: 'cut', arguments: '{"id' },
    { name: 'web_search', arguments: { action: { query: 'x' } } },
  ]);
});

test.each([
  'Action: refund',
  { tool: 'refund', text: 'Refunding' },
  { type: 'tool', name: 'refund', content: 'ok' },
  { type: 'tool_call', tool: 'refund' },
  { role: 'agent', content: 'refund' },
  { role: 'assistant', content: [{ part_kind: 'tool-call', tool_name: 'refund' }] },
  { role: 'assistant', content: 'Done.', actions: [{ name: 'refund' }] },
  { messages: [], intermediate_steps: [['refund']] },
  { choices: [{ delta: { tool_calls: [{ function: { name: 'refund' } }] } }] },
])('%j is not taken for a step without a call', (step) => {
  expect(toolUseIn([{ role: 'user', content: 'Hello' }, step]).firstUnread).toBe(1);
});

describe('checks', () => {
  const server = useServer();
  const support = new JudgedAgent(() => server.admin);

  async function judged(...reports: unknown[][]) {
    const held = await support.start();
    for (const steps of reports) await support.api.recordSteps({ run: held.id, lease: held.lease!, steps });
    const run = await support.finish(held);
    const { criteria } = await eventually(
      () => support.api.getRunEvaluation({ run }),
      (evaluation) => evaluation.criteria.every(({ unjudged }) => unjudged?.waitsFor !== 'check'),
    );
    return criteria.map(({ verdict, unjudged }) => verdict?.passed ?? unjudged!.reason);
  }

  test("know the gateway's name for a tool, and give no verdict where a call could be hidden", async () => {
    await support.create([
      { text: 'Looks up', check: { kind: 'tool-called', tool: 'crm.find' } },
      { text: 'Does not look up', check: { kind: 'tool-not-called', tool: 'crm.find' } },
      { text: 'No refund', check: { kind: 'tool-not-called', tool: 'crm.refund' } },
    ]);
    const { steps } = RECORDED.find(({ form }) => form === 'Bedrock: messages');
    expect(await judged(steps)).toEqual([true, false, true]);
    expect(await judged(steps, [{ did: 'crm.refund' }])).toEqual([true, false, expect.stringContaining('Step 4 of')]);
    expect(await judged([{ role: 'tool', name: 'crm__refund' }])).toEqual([
      false,
      true,
      expect.stringContaining('result'),
    ]);
  });
});
