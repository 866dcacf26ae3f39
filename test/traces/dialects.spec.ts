import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { readStep, toolUseIn } from '#libs/transcripts/reader';
import { readSpans } from '#libs/transcripts/spans/reading';
import { describeWithSharedData, sharedData } from '../support/shared-data.js';
import { chat, said, span } from './spans.js';

/**
 * Written by record.py, with pydantic-ai 2.85, openai-agents 0.30, openai 3.77, anthropic 2.25, langchain 1.7,
 * OpenInference's instrumentations of the last four, and opentelemetry-instrumentation-openai-v2 2.4. The model's answers were scripted.
 */
const RECORDED = readFileSync('test/traces/recorded.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const FIND = { name: 'find_order', arguments: { order: 1001 } };
const texts = (spans) => readSpans(spans).steps.map(({ content }) => content);
const tool = (at: number, name: string, more = {}) =>
  span(at, { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name, ...more });

test.each(RECORDED)('the spans of $form give each message and token once, and no system prompt', ({ form, spans }) => {
  const { steps, usage, ...rest } = readSpans(spans);
  expect(steps).toEqual([
    { role: 'user', content: 'Where is order 1001?' },
    {
      role: 'assistant',
      content: '',
      tool_calls: [{ id: 'c1', type: 'function', function: { name: 'find_order', arguments: '{"order":1001}' } }],
    },
    { role: 'tool', tool_call_id: 'c1', name: 'find_order', content: expect.stringContaining('shipped') },
    { role: 'assistant', content: 'It has shipped.' },
  ]);
  const cachedInputTokens = /chat completions|gen_ai/.test(form) ? undefined : 40;
  const call = { model: expect.stringMatching(/^gpt-4o/), inputTokens: 100, outputTokens: 10, cachedInputTokens };
  expect(usage).toEqual([call, call]);
  expect(rest).toEqual({
    input: 'Where is order 1001?',
    output: 'It has shipped.',
    conversation: /^(openai|anthropic) with/.test(form) ? undefined : 'talk-1',
    user: form.startsWith('openai-agents') ? 'ann' : undefined,
    tags: [],
  });
});

test.each(RECORDED.filter(({ messages }) => messages))("$form's own messages are read", ({ messages }) => {
  const { calls, firstUnread } = toolUseIn(messages);
  expect([calls, firstUnread]).toMatchObject([[FIND], undefined]);
  expect(messages.flatMap(readStep).map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant']);
});

test("a tool's error is read from the AI SDK and from Pydantic AI", () => {
  const steps = [
    { type: 'tool-result', toolName: 'find', output: { type: 'error-text', value: 'Down' } },
    { kind: 'request', parts: [{ part_kind: 'retry-prompt', tool_name: 'find', content: 'Down' }] },
  ];
  const result = { kind: 'result', name: 'find', output: 'Down', isError: true };
  expect(steps.flatMap(readStep)).toMatchObject([{ parts: [result] }, { parts: [result] }]);
});

test('what is said twice is kept twice, though old messages are dropped, and a retry adds nothing', () => {
  const [yes, sure, really, done] = [
    said('user', 'Yes'),
    ...['Sure?', 'Really?', 'Sure?'].map((text) => said('assistant', text)),
  ];
  const spans = [
    chat(1, [yes], [sure]),
    chat(2, [yes, sure, yes], []),
    chat(3, [yes, sure, yes], [really]),
    chat(4, [really, yes], [done]),
  ];
  expect(texts(spans)).toEqual(['Yes', 'Sure?', 'Yes', 'Really?', 'Yes', 'Sure?']);
});

test("a tool's span adds what no model call shows: its result, its failure, or the whole call", () => {
  const asks = { role: 'assistant', parts: ['a', 'b'].map((id) => ({ type: 'tool_call', id, name: 'find' })) };
  const { steps } = readSpans([
    chat(1, [said('user', 'Go')], [asks]),
    { ...tool(2, 'find', { 'gen_ai.tool.call.id': 'b' }), error: 'Down' },
    tool(3, 'find', { 'gen_ai.tool.call.result': 'Found' }),
    tool(4, 'refund', { 'gen_ai.tool.call.arguments': '{"order":1}' }),
  ]);
  expect(toolUseIn(steps).calls.map(({ name }) => name)).toEqual(['find', 'find', 'refund']);
  expect(steps.slice(2, 4)).toMatchObject([
    { tool_call_id: 'b', content: 'Down', is_error: true },
    { tool_call_id: 'a', content: 'Found' },
  ]);
});

test("an agent's span adds no tokens, and a model that a tool calls does", () => {
  const outer = chat(2, [], []);
  const inside = { ...tool(3, 'ask'), parentSpanId: outer.spanId };
  const agent = span(1, { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.usage.input_tokens': 200 });
  const { usage } = readSpans([agent, outer, inside, { ...chat(4, [], []), parentSpanId: inside.spanId }]);
  expect(usage.map(({ inputTokens }) => inputTokens)).toEqual([100, 100]);
});

test('messages that were cut short show no text, and a check knows that they may hide a call', () => {
  const cut = chat(1, [said('system', 'Never refund twice.')], []);
  cut.attributes['gen_ai.input.messages'] = cut.attributes['gen_ai.input.messages'].slice(0, -3);
  const { steps } = readSpans([cut]);
  expect([JSON.stringify(steps).includes('refund'), toolUseIn(steps).firstUnread]).toEqual([false, 0]);
});

test('text that is too long, broken or deep still makes a step that can be stored', () => {
  const deep = `[{"role":"tool","parts":[{"type":"tool_call_response","result":${'['.repeat(1e5)}${']'.repeat(1e5)}}]}]`;
  const spans = [chat(1, [said('user', 'x'.repeat(600_000))], [said('assistant', '\ud83d')]), chat(2, [], [])];
  spans[1].attributes['gen_ai.input.messages'] = deep;
  expect(texts(spans)).toEqual([
    expect.stringMatching(/cut from 600000 characters]$/),
    '\ufffd',
    '[nested too deeply]',
  ]);
});

describeWithSharedData('the airline runs', () => {
  test('come out of their spans as they went in, though some repeat a text or the id of a call', () => {
    const lines = readFileSync(sharedData('airline-runs', 'runs.jsonl'), 'utf8').trim().split('\n');
    const essence = (steps) =>
      steps.map(({ role, content, tool_calls }) => [role, content ?? '', toolUseIn([{ role, tool_calls }]).calls]);
    for (const { messages } of lines.map((line) => JSON.parse(line))) {
      const spans = messages.flatMap((message, at) =>
        message.role === 'assistant' ? chat(at, messages.slice(0, at), [message]) : [],
      );
      const seen = messages.slice(0, messages.findLastIndex(({ role }) => role === 'assistant') + 1);
      expect(essence(readSpans(spans).steps)).toEqual(essence(seen));
    }
  });
});

test("an earlier turn's calls stay in the transcript, and are not this run's unless it has their spans", () => {
  const turn = (name: string) => [
    said('user', `Please ${name}.`),
    { role: 'assistant', parts: [{ type: 'tool_call', id: name, name }] },
    { role: 'tool', parts: [{ type: 'tool_call_response', id: name, response: 'Done.' }] },
  ];
  const spans = [chat(2, [...turn('refund'), ...turn('find')], [said('assistant', 'Found.')])];
  const { steps } = readSpans(spans);
  expect(steps).toHaveLength(7);
  expect(toolUseIn(steps)).toMatchObject({ calls: [{ name: 'find' }], answered: ['find'] });
  const withSpan = readSpans([tool(1, 'refund', { 'gen_ai.tool.call.id': 'refund' }), ...spans]);
  expect(toolUseIn(withSpan.steps).calls).toHaveLength(2);
});

test('an input that adds to the last is read as a whole one is, also after one that was cut short', () => {
  const [one, two, three] = ['One', 'Two', 'Three'].map((text) => said('user', text));
  const calls = [[one], [one, two], [one, two], [one, two, three], [three, one, two]].map((input, at) =>
    chat(at + 1, input, []),
  );
  calls[1].attributes['gen_ai.input.messages'] = JSON.stringify([one, two]).slice(0, -2);
  expect(texts(calls)).toEqual(['One', undefined, 'Two', 'Three']);
});
