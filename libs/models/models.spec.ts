import { describe, expect, test } from '@jest/globals';
import { call, question, useLocalModel } from '../../test/support/local-model.js';
import { USAGE } from '../../test/support/model-server.js';

const local = useLocalModel();
const refund = { name: 'crm.refund', inputSchema: { type: 'object', properties: { order: { type: 'number' } } } };

describe.each(['openai-compatible', 'openai', 'anthropic'])('%s', (api) => {
  test('gives text and usage, from the named model with the named key', async () => {
    local.server.script({ text: 'Done.' });
    expect(await local.on(api, { maxOutputTokens: 99 }).generate(call)).toEqual({
      role: 'assistant',
      text: 'Done.',
      toolCalls: [],
      original: expect.anything(),
      usage: USAGE,
      truncated: false,
    });
    const headers = api === 'anthropic' ? { 'x-api-key': 'sk-1' } : { authorization: 'Bearer sk-1' };
    const body = api === 'openai' ? { max_output_tokens: 99, store: false } : { max_tokens: 99 };
    expect(local.server.requests).toMatchObject([{ api, headers, body: { model: 'qwen3:8b', ...body } }]);
    expect(JSON.stringify(local.server.requests[0].body)).toContain('Be brief.');
  });

  test("passes the parameters under the API's own names, within the operator's limit on tokens", async () => {
    const parameters = { temperature: 0, topK: 5, seed: 1, stopSequences: ['END'], maxOutputTokens: 7 };
    const effort = { reasoningEffort: 'low', maxOutputTokens: 100 };
    const models = local.on(api, { maxOutputTokens: 99 });
    local.server.script({ text: 'Do' }, { text: 'Done.' });
    expect((await models.generate({ ...call, parameters })).truncated).toBe(true);
    await models.generate({ ...call, model: api === 'openai' ? 'local:gpt-5' : call.model, parameters: effort });
    const expected = {
      'openai-compatible': [
        { temperature: 0, top_k: 5, seed: 1, stop: ['END'], max_tokens: 7 },
        { reasoning_effort: 'low', max_tokens: 99 },
      ],
      openai: [
        { temperature: 0, max_output_tokens: 7 },
        { reasoning: { effort: 'low' }, max_output_tokens: 99 },
      ],
      anthropic: [
        { temperature: 0, top_k: 5, stop_sequences: ['END'], max_tokens: 7 },
        { output_config: { effort: 'low' }, max_tokens: 99 },
      ],
    }[api]!;
    expect(local.server.requests.map(({ body }) => body)).toMatchObject(expected);
  });

  test('carries a tool call, its thinking and its result through a conversation', async () => {
    const models = local.on(api);
    local.server.script({ reasoning: 'Order 7, then.', toolCalls: [{ name: 'crm.refund', input: { order: 7 } }] }, {});
    const first = await models.generate({ ...call, tools: [refund] });
    expect(first.toolCalls).toEqual([{ id: expect.any(String), name: 'crm.refund', arguments: '{"order":7}' }]);

    const { id } = first.toolCalls[0];
    const result = { role: 'tool', call: first.toolCalls[0], text: 'No such order.', isError: true } as const;
    const messages = JSON.parse(JSON.stringify([question, first, result]));
    expect(await models.generate({ ...call, tools: [refund], messages })).toMatchObject({ text: '', toolCalls: [] });
    const name = 'crm__refund';
    const expected = {
      anthropic: [
        {
          content: [
            { type: 'thinking', thinking: 'Order 7, then.', signature: 'signature-1' },
            { type: 'tool_use', id, name, input: { order: 7 } },
          ],
        },
        { content: [{ type: 'tool_result', tool_use_id: id, content: 'No such order.', is_error: true }] },
      ],
      openai: [
        { type: 'reasoning', id: 'rs_1', encrypted_content: 'sealed-1' },
        { type: 'function_call', call_id: id, name, arguments: '{"order":7}' },
        { type: 'function_call_output', call_id: id, output: 'No such order.' },
      ],
      'openai-compatible': [
        { reasoning_content: 'Order 7, then.', tool_calls: [{ id, function: { name, arguments: '{"order":7}' } }] },
        { role: 'tool', tool_call_id: id, content: 'No such order.' },
      ],
    }[api];
    const { body } = local.server.requests[1];
    expect((body.messages ?? body.input).slice(-expected.length)).toMatchObject(expected);
  });

  test('keeps apart tools whose names providers would refuse or confuse', async () => {
    const names = ['a.b', 'a_b', 'a b', '請求', `${'x'.repeat(70)}1`, `${'x'.repeat(70)}2`];
    local.server.script(({ body }) => ({
      toolCalls: body.tools.map((tool) => ({ name: (tool.function ?? tool).name, input: {} })),
    }));
    const answer = await local.on(api).generate({ ...call, tools: names.map((name) => ({ name, inputSchema: {} })) });
    expect(answer.toolCalls.map(({ name }) => name)).toEqual(names);
  });

  test('offers a tool whose schema is a union, with the union in its description', async () => {
    local.server.script({ text: 'Done.' });
    const inputSchema = { ...refund.inputSchema, oneOf: [{ required: ['order'] }] };
    await local.on(api).generate({ ...call, tools: [{ ...refund, description: 'Refunds.', inputSchema }] });
    const [tool] = local.server.requests[0].body.tools;
    expect((tool.function ?? tool).description).toBe(
      'Refunds.\nThe input must also match: {"oneOf":[{"required":["order"]}]}',
    );
  });

  test('offers a schema without what a grammar cannot take, which the model reads instead', async () => {
    local.server.script({ text: 'Done.' });
    const note = { type: 'string', description: 'Why.', pattern: '\\w', maxLength: 9000 };
    const properties = { pattern: { type: 'array', items: { anyOf: [note] }, minItems: 1, default: { pattern: 1 } } };
    await local.on(api).generate({ ...call, tools: [{ name: 'note', inputSchema: { properties } }] });
    const [tool] = local.server.requests[0].body.tools;
    const anyOf = [{ type: 'string', description: 'Why. (pattern "\\\\w", maxLength 9000)' }];
    expect((tool.input_schema ?? (tool.function ?? tool).parameters).properties).toEqual({
      pattern: { ...properties.pattern, items: { anyOf } },
    });
    expect(tool.strict).toBe(api === 'openai' ? false : undefined);
  });

  test('a reply that was cut off says so, and has no calls', async () => {
    local.server.script({ text: 'Do', toolCalls: [{ name: 'crm.refund', input: { order: 7 } }], stop: 'length' });
    const answer = await local.on(api).generate({ ...call, tools: [refund] });
    expect(answer).toMatchObject({ text: 'Do', toolCalls: [], truncated: true });
  });

  test('a reply that used all its tokens was cut off, whatever the server says', async () => {
    local.server.script({ toolCalls: [{ name: 'crm.refund', input: {} }] });
    const answer = await local.on(api, { maxOutputTokens: USAGE.outputTokens }).generate({ ...call, tools: [refund] });
    expect(answer).toMatchObject({ toolCalls: [], truncated: true });
  });

  test.each(['error', 'abort', 'insufficient_system_resource', 'pause_turn', 'cancelled', null])(
    'a reply that ends in %s is no answer, and no call',
    async (reason) => {
      local.server.script({ text: 'Half an', reason }, { toolCalls: [{ name: 'crm.refund', input: {} }], reason });
      const failure = { retryable: true, message: expect.stringContaining('is unfinished') };
      await expect(local.on(api).generate(call)).rejects.toMatchObject(failure);
      await expect(local.on(api).generate({ ...call, tools: [refund] })).rejects.toMatchObject(failure);
    },
  );

  test.each([{}, { text: '<think>Perhaps' }])('the answer %j is empty', async (reply) => {
    local.server.script(reply);
    await expect(local.on(api).generate(call)).rejects.toMatchObject({
      retryable: true,
      message: "The model's answer is empty.",
    });
  });

  test('a long integer in a call keeps its digits, also when it goes back', async () => {
    const written = '{"to":[{"id":9007199254740993,"n":1.5}],"note":"9007199254740995","x":null}';
    local.server.script({ toolCalls: [{ name: 'crm.refund', input: written }] }, { text: 'Done.' });
    const first = await local.on(api).generate({ ...call, tools: [refund] });
    expect(first.toolCalls[0].arguments).toBe(written);
    const messages = [question, first, { role: 'tool', call: first.toolCalls[0], text: 'No.' } as const];
    await local.on(api).generate({ ...call, tools: [refund], messages });
    expect(JSON.stringify(local.server.requests[1].body)).toContain('9007199254740993');
  });
});

describe('chat completions', () => {
  const generate = (changes = {}) => local.on('openai-compatible').generate({ ...call, ...changes });
  const toolCall = { id: 'a', type: 'function', function: { name: 'crm__refund', arguments: '{}' } };
  const signed = { ...toolCall, id: 'b', extra_content: { google: { thought_signature: 'c2ln' } } };
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] };

  test.each([
    ['Gemini', { tool_calls: [signed, toolCall] }],
    ['Groq and Cerebras', { reasoning: 'Hm.' }],
    ['DeepSeek', { reasoning_content: '' }],
    ['OpenRouter', { reasoning: 'Hm.', reasoning_details: [{ type: 'reasoning.encrypted', data: 'c2ln' }] }],
    ['MiniMax', { content: '<think>Hm.</think>' }],
    ['Mistral', { content: [thinking] }],
  ])('what %s needs back goes back as it came, and nothing else does', async (_, fields) => {
    const message = { role: 'assistant', content: null, tool_calls: [toolCall], ...fields };
    const choice = { message: { reasoning: null, annotations: [], ...message }, finish_reason: 'stop' };
    local.server.script({ raw: JSON.stringify({ choices: [choice] }) }, { text: 'Done.' });
    const first = await generate();
    expect(first.text).toBe('');
    await generate({ messages: [question, first] });
    expect(local.server.requests[1].body.messages.at(-1)).toEqual(message);
  });

  test.each(['eos', 'eos_token', 'end_turn', 'STOP'])('%s means done', async (reason) => {
    local.server.script({ text: 'Done.', reason });
    expect(await generate()).toMatchObject({ text: 'Done.', truncated: false });
  });

  test('a reply that announces a call and holds none is no answer', async () => {
    local.server.script({ text: 'I will refund it.', reason: 'tool_calls' });
    await expect(generate()).rejects.toThrow('announces a tool call');
  });

  test.each([
    ['<think>Hm.</think>{"refund": true}', '{"refund": true}'],
    ['\n<think>\n\n</think>\n\n<think>Hm.</think>Yes', 'Yes'],
    ['Hm, yes. </think>\n\nYes', 'Yes'],
    ['Hm.</think>Yes', 'Yes'],
    ['<thought>Hm.</thought>Yes', 'Yes'],
    ['[THINK]Hm.[/THINK]Yes', 'Yes'],
    ...['End it with `</think>`.', 'Write <think>so</think>.', '{"tag":"a</think>"}'].map((text) => [text, text]),
  ])('the text of %j is %j', async (text, expected) => {
    local.server.script({ text });
    expect((await generate()).text).toBe(expected);
  });
});

test("the Responses API's commentary is not part of the answer", async () => {
  const said = (phase: string) => ({
    type: 'message',
    id: phase,
    role: 'assistant',
    phase,
    content: [{ type: 'output_text', text: phase, annotations: [] }],
  });
  local.server.script({
    raw: JSON.stringify({ status: 'completed', output: [said('commentary'), said('final_answer')] }),
  });
  expect((await local.on('openai').generate(call)).text).toBe('final_answer');
});

test("a call is read from llama.cpp's Responses API, which gives it no item id", async () => {
  const output = [{ type: 'function_call', arguments: '{}', call_id: 'a', name: 'b' }];
  local.server.script({ raw: JSON.stringify({ status: 'completed', output }) });
  expect((await local.on('openai').generate(call)).toolCalls).toEqual([{ id: 'a', name: 'b', arguments: '{}' }]);
});

test.each([
  [{ type: 'object' }, true],
  [{ properties: {} }, true],
  [{ properties: { id: {} } }, undefined],
  [{ additionalProperties: false }, false],
])('a tool with the schema %j has additionalProperties %s', async (inputSchema, additionalProperties) => {
  local.server.script({ text: 'Done.' });
  await local.on('openai-compatible').generate({ ...call, tools: [{ name: 'a', inputSchema }] });
  expect(local.server.requests[0].body.tools[0].function.parameters).toEqual({
    type: 'object',
    properties: {},
    ...inputSchema,
    additionalProperties,
  });
});

test.each([
  [',"arguments":{"order":9007199254740993}', '{"order":9007199254740993}'],
  [',"arguments":null', '{}'],
  ['', '{}'],
])('a chat completion whose arguments are not text is still a call: %s', async (given, read) => {
  const calls = `[{"id":"1","function":{"name":"crm__refund"${given}}}]`;
  local.server.script({ raw: `{"choices":[{"message":{"tool_calls":${calls}},"finish_reason":"tool_calls"}]}` });
  const { toolCalls } = await local.on('openai-compatible').generate({ ...call, tools: [refund] });
  expect(toolCalls).toEqual([{ id: '1', name: 'crm.refund', arguments: read }]);
});

test('a response that is called completed makes no call that is itself incomplete', async () => {
  const item = { type: 'function_call', call_id: '1', name: 'crm__refund', arguments: '{}', status: 'incomplete' };
  local.server.script({ raw: JSON.stringify({ status: 'completed', output: [item] }) });
  await expect(local.on('openai').generate({ ...call, tools: [refund] })).rejects.toThrow('ended with "incomplete"');
});
