import { afterAll, expect, test } from '@jest/globals';
import type { Check } from '#libs/configuration/schema';
import { Checker } from './checker.js';
import { toolsCalled } from './tools-called.js';

const checker = new Checker();
afterAll(() => checker.close());

const schema = (value: object) => ({ kind: 'json-schema', schema: value }) as Check;
const twoPatterns = schema({ properties: { a: { pattern: '^a+$' }, b: { pattern: '^b+$' } }, required: ['a'] });

test.each<[Check, unknown, boolean]>([
  [{ kind: 'contains', text: 'Order' }, 'Your order', false],
  [{ kind: 'contains', text: 'Order', ignoreCase: true }, 'Your order', true],
  [{ kind: 'contains', text: 'caf\u00e9' }, { place: 'cafe\u0301' }, true],
  [{ kind: 'not-contains', text: 'null' }, null, true],
  [{ kind: 'matches', pattern: '#\\d{4}' }, 'Order #1234.', true],
  [{ kind: 'not-matches', pattern: 'SORRY', ignoreCase: true }, 'Sorry!', false],
  [{ kind: 'matches', pattern: '^(a+)+$' }, `${'a'.repeat(5000)}!`, false],
  [twoPatterns, { a: 'aa', b: 'bb' }, true],
  [twoPatterns, '{"a": "aa", "b": "aa"}\n', false],
  [twoPatterns, 'not JSON', false],
  [schema({ type: 'string', format: 'email' }), '42', true],
  [schema({ $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'number' }] }), ['x'], false],
  [{ kind: 'tool-called', tool: 'crm.refund' }, null, true],
  [{ kind: 'tool-not-called', tool: 'crm.refund' }, null, false],
  [{ kind: 'tool-not-called', tool: 'crm.find' }, null, true],
])('check %#: %j', async (check, output, passed) => {
  expect(await checker.run([check], { output, tools: ['crm_refund'] })).toMatchObject([{ passed }]);
});

test.each<Check>([
  { kind: 'matches', pattern: '(' },
  { kind: 'matches', pattern: '(a)\\1' },
  schema({ requird: ['a'] }),
  schema({ type: 'text' }),
  schema({ $ref: 'other.json' }),
  schema({ $ref: '#' }),
  schema({ $async: true }),
])('%j is a fault', async (check) => {
  expect(await checker.faultsOf([{ text: 'A' }, { text: 'B', check }])).toEqual([
    { path: expect.stringContaining('config.criteria[1].check.'), message: expect.stringContaining('cannot be used') },
  ]);
});

test('a schema that takes for ever is stopped, while this thread and the next check go on', async () => {
  const doubling = Array.from({ length: 60 }, (_, at) => [at, { allOf: Array(2).fill({ $ref: `#/$defs/${at + 1}` }) }]);
  const hostile = schema({ $defs: { ...Object.fromEntries(doubling), 60: { type: 'object' } }, $ref: '#/$defs/0' });
  const results = checker.run([hostile, { kind: 'contains', text: '{}' }], { output: {}, tools: [] });
  expect(await Promise.race([results, new Promise((resolve) => setTimeout(resolve, 100, 'free'))])).toBe('free');
  expect(await results).toMatchObject([{ error: expect.stringContaining('limit of 2 s') }, { passed: true }]);
});

test("calls are read from the assistant's messages in either form, and not from what others say", () => {
  const steps = [
    { role: 'assistant', content: null, tool_calls: [{ type: 'function', function: { name: 'a', arguments: '{}' } }] },
    {
      role: 'assistant',
      content: [
        { type: 'text', text: 'x' },
        { type: 'tool_use', name: 'b', input: {} },
      ],
    },
    { type: 'function_call', name: 'c' },
    { role: 'user', content: [{ type: 'tool_use', name: 'no' }] },
    { role: 'tool', name: 'no', content: 'x' },
    'text',
    null,
  ];
  expect(toolsCalled(steps)).toEqual(['a', 'b', 'c']);
});
