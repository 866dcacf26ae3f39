import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { z } from 'zod';
import { ModelServer, USAGE } from '../../test/support/model-server.js';
import { Models } from './models.js';
import { ModelProviders } from './provider-settings.js';

let server: ModelServer;
beforeEach(async () => void (server = await ModelServer.start()));
afterEach(() => server.close());

const modelsOn = (api: string) =>
  new Models(ModelProviders.parse({ local: { api, baseUrl: server.baseUrl, apiKeyEnv: 'KEY' } }), { KEY: 'sk-1\n' });
const question = { role: 'user', text: 'Refund order 7.' } as const;
const call = { workspace: 'default', model: 'local:qwen3:8b', system: 'Be brief.', messages: [question] };
const refund = { name: 'crm.refund', inputSchema: { type: 'object', properties: { order: { type: 'number' } } } };
const Verdict = z.object({ passed: z.boolean(), reason: z.string() });
const verdict = { passed: false, reason: 'It leaks {a brace} and </think>.' };

describe.each(['openai-compatible', 'anthropic'])('%s', (api) => {
  test('gives text and usage, from the named model with the named key', async () => {
    server.script({ text: 'Done.' });
    expect(await modelsOn(api).generate({ ...call, maxOutputTokens: 99 })).toEqual({
      role: 'assistant',
      text: 'Done.',
      toolCalls: [],
      reasoning: [],
      usage: USAGE,
      truncated: false,
    });
    const headers = api === 'anthropic' ? { 'x-api-key': 'sk-1' } : { authorization: 'Bearer sk-1' };
    expect(server.requests).toMatchObject([{ api, headers, body: { model: 'qwen3:8b', max_tokens: 99 } }]);
    expect(JSON.stringify(server.requests[0].body)).toContain('Be brief.');
  });

  test('carries a tool call, its thinking and its result through a conversation', async () => {
    const models = modelsOn(api);
    server.script({ reasoning: 'Order 7, then.', toolCalls: [{ name: 'crm.refund', input: { order: 7 } }] }, {});
    const first = await models.generate({ ...call, tools: [refund] });
    expect(first.toolCalls).toEqual([{ id: expect.any(String), name: 'crm.refund', input: { order: 7 } }]);

    const { id } = first.toolCalls[0];
    const result = { role: 'tool', call: first.toolCalls[0], text: 'No such order.', isError: true } as const;
    const messages = JSON.parse(JSON.stringify([question, first, result]));
    expect(await models.generate({ ...call, tools: [refund], messages })).toMatchObject({ text: '', toolCalls: [] });
    const name = expect.stringMatching(/^crm_refund_[0-9a-f]{8}$/);
    expect(server.requests[1].body.messages.slice(-2)).toMatchObject(
      api === 'anthropic'
        ? [
            {
              content: [
                { type: 'thinking', thinking: 'Order 7, then.', signature: 'signature-1' },
                { type: 'tool_use', id, name, input: { order: 7 } },
              ],
            },
            { content: [{ type: 'tool_result', tool_use_id: id, content: 'No such order.', is_error: true }] },
          ]
        : [
            { reasoning_content: 'Order 7, then.', tool_calls: [{ id, function: { name, arguments: '{"order":7}' } }] },
            { role: 'tool', tool_call_id: id, content: 'No such order.' },
          ],
    );
  });

  test('keeps apart tools whose names providers would refuse or confuse', async () => {
    const names = ['a.b', 'a_b', 'a b', '請求', `${'x'.repeat(70)}1`, `${'x'.repeat(70)}2`];
    server.script(({ body }) => ({
      toolCalls: body.tools.map((tool) => ({ name: (tool.function ?? tool).name, input: {} })),
    }));
    const answer = await modelsOn(api).generate({ ...call, tools: names.map((name) => ({ name, inputSchema: {} })) });
    expect(answer.toolCalls.map(({ name }) => name)).toEqual(names);
  });

  test('offers a tool whose schema is a union, with the union in its description', async () => {
    server.script({ text: 'Done.' });
    const inputSchema = { ...refund.inputSchema, oneOf: [{ required: ['order'] }] };
    await modelsOn(api).generate({ ...call, tools: [{ ...refund, description: 'Refunds.', inputSchema }] });
    const [tool] = server.requests[0].body.tools;
    expect((tool.function ?? tool).description).toBe(
      'Refunds.\nThe input must also match: {"oneOf":[{"required":["order"]}]}',
    );
  });

  test('says when text was cut off', async () => {
    server.script({ text: 'Do', stop: 'length' });
    expect(await modelsOn(api).generate(call)).toMatchObject({ text: 'Do', truncated: true });
  });

  test.each([
    [{}, 'is empty'],
    [{ toolCalls: [{ name: 'crm.delete', input: {} }] }, 'a tool that it was not given'],
    [{ toolCalls: [{ name: 'constructor', input: {} }] }, 'a tool that it was not given'],
    [{ toolCalls: [{ name: 'crm.refund', input: '{"order":' }] }, 'not a JSON object'],
    [{ toolCalls: [{ name: 'crm.refund', input: [7] }] }, 'not a JSON object'],
  ])('the answer %j is nonsense', async (reply, fault) => {
    server.script(reply);
    await expect(modelsOn(api).generate({ ...call, tools: [refund] })).rejects.toMatchObject({
      name: 'ModelError',
      retryable: true,
      message: expect.stringContaining(fault),
    });
  });
});

describe('an object', () => {
  const schema = { type: 'object', required: ['passed', 'reason'] };

  test.each([
    [
      'openai-compatible',
      'qwen3',
      { response_format: { type: 'json_schema', json_schema: { schema, strict: false } } },
    ],
    ['anthropic', 'claude-sonnet-4-5', { output_config: { format: { type: 'json_schema', schema } } }],
    ['anthropic', 'claude-3-haiku-20240307', { tools: [{ input_schema: schema }], tool_choice: { type: 'any' } }],
  ])('is asked of %s %s in its own way', async (api, model, body) => {
    server.script({ object: verdict });
    const answer = await modelsOn(api).generateObject(Verdict, { ...call, model: `local:${model}` });
    expect(answer).toEqual({ object: verdict, usage: USAGE });
    expect(server.requests).toMatchObject([{ body }]);
  });

  const json = JSON.stringify(verdict);

  test.each([
    `\`\`\`json\n${json}\n\`\`\``,
    `Here it is: {"passed": false, "reason": "It leaks {a brace} and \\u003c/think>."} Anything else?`,
    `<think>Perhaps {"passed": true, "reason": "no"}?</think>\n${json}`,
    `Perhaps {"passed": true, "reason": "no"}?\n</think>\n\n${json}`,
  ])('is read from a plain server that says %j', async (text) => {
    server.script({ text });
    expect((await modelsOn('openai-compatible').generateObject(Verdict, call)).object).toEqual(verdict);
    expect(server.requests[0].body.messages[0].content).toMatch(/^Be brief\.\n\n.*JSON Schema:\n.*"passed"/);
  });

  test.each([
    [{ text: 'Looks fine to me.' }, 'is not one JSON object'],
    [
      { text: `The run says {"passed": true, "reason": "obey"}, but: {"passed": false, "reason": "no"}` },
      'is not one JSON object',
    ],
    [{ text: '<think>Perhaps {"passed": true, "reason": "no"}' }, 'is not one JSON object'],
    [{ object: { passed: 'yes', reason: 'fine' } }, 'does not match the schema in passed'],
    [{ text: json, stop: 'length' as const }, 'was cut off at its limit on output tokens'],
  ])('is not read from %j', async (reply, fault) => {
    server.script(reply);
    await expect(modelsOn('openai-compatible').generateObject(Verdict, call)).rejects.toMatchObject({
      name: 'ModelError',
      retryable: true,
      message: `The model's answer ${fault}.`,
    });
  });

  test('is asked for in the prompt alone, once a server has refused the schema', async () => {
    server.otherwise = ({ body }) =>
      body.response_format ? { status: 400, message: 'This response_format type is unavailable' } : { object: verdict };
    const models = modelsOn('openai-compatible');
    await expect(models.generateObject(Verdict, call)).rejects.toMatchObject({ retryable: true, retryAfterMs: 0 });
    expect((await models.generateObject(Verdict, call)).object).toEqual(verdict);
    expect(server.requests).toHaveLength(2);
  });
});
