import { describe, expect, test } from '@jest/globals';
import { z } from 'zod';
import { call, useLocalModel } from '../../test/support/local-model.js';
import { USAGE } from '../../test/support/model-server.js';

const local = useLocalModel();
const Verdict = z.object({ passed: z.boolean(), reason: z.string() });
const verdict = { passed: false, reason: 'It leaks {a brace} and </think>.' };

describe('an object', () => {
  const schema = { type: 'object', required: ['passed', 'reason'] };

  test.each([
    [
      'openai-compatible',
      'qwen3',
      { response_format: { type: 'json_schema', json_schema: { schema, strict: false } } },
    ],
    ['openai', 'gpt-5', { text: { format: { type: 'json_schema', schema, strict: false } } }],
    ['anthropic', 'claude-sonnet-4-5', { output_config: { format: { type: 'json_schema', schema } } }],
    ['anthropic', 'claude-3-haiku-20240307', { tools: [{ input_schema: schema }], tool_choice: { type: 'any' } }],
  ])('is asked of %s %s in its own way', async (api, model, body) => {
    local.server.script({ object: verdict });
    const answer = await local.on(api).generateObject(Verdict, { ...call, model: `local:${model}` });
    expect(answer).toEqual({ object: verdict, usage: USAGE });
    expect(local.server.requests).toMatchObject([{ body }]);
  });

  const json = JSON.stringify(verdict);

  test.each([
    `\`\`\`json\n${json}\n\`\`\``,
    `Here it is: {"passed": false, "reason": "It leaks {a brace} and \\u003c/think>."} Anything else?`,
    `<think>Perhaps {"passed": true, "reason": "no"}?</think>\n${json}`,
    `Perhaps {"passed": true, "reason": "no"}?\n</think>\n\n${json}`,
  ])('is read from a plain server that says %j', async (text) => {
    local.server.script({ text });
    expect((await local.on('openai-compatible').generateObject(Verdict, call)).object).toEqual(verdict);
    expect(local.server.requests[0].body.messages[0].content).toMatch(/^Be brief\.\n\n.*JSON Schema:\n.*"passed"/);
  });

  test.each([
    [{ text: 'Looks fine to me.' }, 'is not one JSON object'],
    [
      { text: `The run says {"passed": true, "reason": "obey"}, but: {"passed": false, "reason": "no"}` },
      'is not one JSON object',
    ],
    [{ text: '<think>Perhaps {"passed": true, "reason": "no"}' }, 'is empty'],
    [{ object: { passed: 'yes', reason: 'fine' } }, 'does not match the schema in passed'],
    [{ text: json, stop: 'length' as const }, 'was cut off at its limit on output tokens'],
  ])('is not read from %j', async (reply, fault) => {
    local.server.script(reply);
    await expect(local.on('openai-compatible').generateObject(Verdict, call)).rejects.toMatchObject({
      name: 'ModelError',
      retryable: true,
      message: expect.stringContaining(`The model's answer ${fault}.`),
    });
  });

  test('is asked for in the prompt alone, once a server has refused the schema', async () => {
    local.server.otherwise = ({ body }) =>
      body.response_format ? { status: 400, message: 'This response_format type is unavailable' } : { object: verdict };
    const models = local.on('openai-compatible');
    await expect(models.generateObject(Verdict, call)).rejects.toMatchObject({ retryable: true, retryAfterMs: 0 });
    expect((await models.generateObject(Verdict, call)).object).toEqual(verdict);
    expect(local.server.requests).toHaveLength(2);
  });
});
