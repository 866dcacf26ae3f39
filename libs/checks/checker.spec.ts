import { afterAll, expect, test } from '@jest/globals';
import type { Check } from '#libs/configuration/schema';
import { Checker, CheckTurns } from './checker.js';

const checker = new Checker();
const owner = new CheckTurns({ closing: new AbortController().signal });
afterAll(() => checker.close());

const schema = (value: object) => ({ kind: 'json-schema', schema: value }) as Check;
const twoPatterns = schema({ properties: { a: { pattern: '^a+$' }, b: { pattern: '^b+$' } }, required: ['a'] });

test.each<[Check, unknown, boolean]>([
  [{ kind: 'contains', text: 'Order' }, 'Your order', false],
  [{ kind: 'contains', text: 'Order', ignoreCase: true }, 'Your order', true],
  [{ kind: 'contains', text: 'caf\u00e9' }, { place: 'cafe\u0301' }, true],
  [{ kind: 'contains', text: 'end' }, `a${'\u0301\u0316'.repeat(125_000)} end`, true],
  [{ kind: 'not-contains', text: 'null' }, null, true],
  [{ kind: 'matches', pattern: '#\\d{4}' }, 'Order #1234.', true],
  [{ kind: 'not-matches', pattern: 'SORRY', ignoreCase: true }, 'Sorry!', false],
  [{ kind: 'matches', pattern: '^(a+)+$' }, `${'a'.repeat(5000)}!`, false],
  [twoPatterns, { a: 'aa', b: 'bb' }, true],
  [twoPatterns, '{"a": "aa", "b": "aa"}\n', false],
  [twoPatterns, 'not JSON', false],
  [schema({ type: 'string', format: 'email' }), '42', true],
  [schema({ $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'number' }] }), ['x'], false],
  [schema({ type: 'integer', example: 1, discriminator: { propertyName: 'a' }, 'x-order': 1 }), '1', true],
  [schema({ properties: { example: { type: 'integer', 'x-a.b': {} } } }), { example: 'a' }, false],
  [{ kind: 'tool-called', tool: 'crm.refund' }, null, true],
  [{ kind: 'tool-not-called', tool: 'crm.refund' }, null, false],
  [{ kind: 'tool-not-called', tool: 'crm.find' }, null, true],
])('check %#: %j', async (check, output, passed) => {
  expect(await checker.run(owner, [check], { output, tools: ['crm_refund'] })).toMatchObject([{ passed }]);
});

test('a schema gives no verdict that rests on a rounded integer', async () => {
  const checks = [{ uniqueItems: true }, { items: { const: 2 ** 53 } }, { items: { type: 'integer' } }].map(schema);
  const undecided = { error: expect.stringContaining('too long to compare') };
  const subject = { output: '[9007199254740993, 9007199254740992]', tools: [] };
  expect(await checker.run(owner, checks, subject)).toMatchObject([undecided, undecided, { passed: true }]);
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
  expect(await checker.faultsOf(owner, [{ text: 'A' }, { text: 'B', check }])).toEqual([
    { path: expect.stringContaining('config.criteria[1].check.'), message: expect.stringContaining('cannot be used') },
  ]);
});

const doubling = Array.from({ length: 60 }, (_, at) => [at, { allOf: Array(2).fill({ $ref: `#/$defs/${at + 1}` }) }]);
const hostile = schema({ $defs: { ...Object.fromEntries(doubling), 60: { type: 'object' } }, $ref: '#/$defs/0' });

test('only a small job with no pattern or schema does without a turn on a thread', async () => {
  const closed = new CheckTurns({ closing: AbortSignal.abort() });
  const run = (check: Check, output: string) => checker.run(closed, [check], { output, tools: [] });
  expect(await run({ kind: 'contains', text: 'a' }, 'a')).toMatchObject([{ passed: true }]);
  await expect(run({ kind: 'contains', text: 'a' }, 'a'.repeat(10_000))).rejects.toBeDefined();
  await expect(run({ kind: 'matches', pattern: 'a' }, 'a')).rejects.toBeDefined();
});

test('a schema that takes for ever is stopped, while this thread and the next check go on', async () => {
  const results = checker.run(owner, [hostile, { kind: 'contains', text: '{}' }], { output: {}, tools: [] });
  expect(await Promise.race([results, new Promise((resolve) => setTimeout(resolve, 100, 'free'))])).toBe('free');
  expect(await results).toMatchObject([{ error: expect.stringContaining('limit of 2 s') }, { passed: true }]);
});

test("a workspace's slow schemas hold up no other's runs or saves, and those that wait end when it closes", async () => {
  const subject = { output: {}, tools: [] };
  const closing = new AbortController();
  const slow = new CheckTurns({ closing: closing.signal });
  const jobs = Array.from({ length: 4 }, () => [
    checker.run(slow, [hostile, hostile], subject),
    checker.faultsOf(slow, [
      { text: 'A', check: hostile },
      { text: 'B', check: hostile },
    ]),
  ]).flat();
  const outcomes = Promise.allSettled(jobs);
  const others = Promise.all([
    checker.run(owner, [{ kind: 'matches', pattern: '^.' }], subject),
    checker.faultsOf(owner, [{ text: 'A', check: twoPatterns }]),
  ]);
  expect(await others).toMatchObject([[{ passed: true }], []]);
  closing.abort();
  expect((await outcomes).slice(-4)).toMatchObject(Array(4).fill({ status: 'rejected' }));
}, 60_000);
