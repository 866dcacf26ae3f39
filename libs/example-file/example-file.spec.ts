import { describe, expect, test } from '@jest/globals';
import { readExamples, withExample } from './example-file.js';

const read = (path: string, text: string | Buffer) => readExamples(Buffer.from(text), path);
const criteria = [{ text: 'The output contains "1.10"', check: { kind: 'contains', text: '1.10' } }];
const late = { name: '7', input: 'Zoë, order #12', variables: { zip: '01234' }, criteria };

test.each([
  ['a.yaml', '- name: 7 # why\n  input: Zoë, order #12\n  variables: { zip: 01234 }\n  expected: 1.10\n'],
  ['a.YML', `\ufeffexamples:\r\n- ${JSON.stringify(late)}\r\n`],
  ['a.json', JSON.stringify({ examples: [{ ...late, name: 7 }] })],
  ['a.jsonl', `\n${JSON.stringify(late)}\r\n\r\n`],
  ['a.csv', 'name,input,expected,zip\n7,"Zoë, order #12",1.10,01234'],
  ['a.csv', '\ufeffsep=;\r\nOur cases;;;;\r\nName;Input ;EXPECTED;zip;\r\n;;;;\r\n7;Zoë, order #12;1.10;01234;\r\n'],
  ['a.csv', 'name, input, expected, zip, shop\r7, "Zoë, order #12", 1.10, 01234\r'],
  ['a.tsv', 'shop\tname\tinput\texpected\tzip\n\t7\tZoë, order #12\t1.10\t01234\n'],
])('%s reads the same: %j', (path, text) => expect(read(path, text)).toEqual([late]));

test('a CSV of one column is not cut at commas, and many examples can share an anchor', () => {
  expect(read('a.csv', 'input\nHi, a 5" nail\n"Two\nlines"\n')).toEqual([
    { input: 'Hi, a 5" nail' },
    { input: 'Two\nlines' },
  ]);
  const shared = `- { input: a, criteria: &c [{ text: Kind }] }\n${'- { input: b, criteria: *c }\n'.repeat(200)}`;
  expect(read('a.yaml', shared)[200]).toEqual({ input: 'b', criteria: [{ text: 'Kind' }] });
});

test.each([
  ['a.csv', 'question\nHi', 'a.csv: There is no column "input"'],
  ['a.csv', 'name,input\na,Hi, you', 'line 2: Column 3 has no heading'],
  ['a.csv', 'name,input\na,b\nc,"Hi\nd,e', 'line 3: A quoted cell does not end'],
  ['a.csv', 'name,input\na,', 'line 2: The cell "input" is empty'],
  ['a.csv', 'input,Input\na,b', 'two columns "input"'],
  ['a.csv', Buffer.from('input\nZoë', 'latin1'), 'Save it as UTF-8'],
  ['a.csv', `input\n${'a\n'.repeat(10_001)}`, 'up to 10,000 examples, and these are 10,001'],
  ['a.yaml', '- input: a\n- input: b\n  critera: []', 'line 2: Example 2: critera: Not known here'],
  ['a.yaml', '- name: a\n\tinput: b', 'has a tab'],
  ['a.yaml', 'input: a', 'Expected a list'],
  ['a.yaml', '# None yet', 'holds no examples'],
  ['a.jsonl', '{"input":1}\n{"input":12345678901234567890}', 'line 2: The JSON is not valid'],
  ['a.xlsx', 'PK', 'ends in one of'],
])('%s is refused with the cause (%#)', (path, text, cause) => expect(() => read(path, text)).toThrow(cause));

describe('adding a run', () => {
  const run = '0190a3c2-0000-7000-8000-00000000abcd';
  const add = (path: string, text: string, example = {}) =>
    withExample(Buffer.from(text), path, { run, input: 'Hi', ...example })?.toString();

  test.each([
    [
      'a.yaml',
      '\ufeff# Ours\r\n- input:   a # why',
      `\ufeff# Ours\r\n- input:   a # why\r\n- run: ${run}\r\n  input: Hi\r\n`,
    ],
    ['a.yaml', 'examples:\n    - input: a\n', `examples:\n    - input: a\n    - run: ${run}\n      input: Hi\n`],
    ['a.yaml', '[] # None', `[{"run":"${run}","input":"Hi"}] # None`],
    [
      'a.json',
      '[\n  { "input": 1.0 }\n]\n',
      `[\n  { "input": 1.0 },\n  {\n    "run": "${run}",\n    "input": "Hi"\n  }\n]\n`,
    ],
    ['a.jsonl', '{ "input": "a" }', `{ "input": "a" }\n{"run":"${run}","input":"Hi"}\n`],
    ['a.csv', 'input;x\r\n"a\nb";1\r\nc\r\n', `input;x;name\r\n"a\nb";1;\r\nc;;\r\nHi;;${run}\r\n`],
    ['a.csv', 'input\na, b\n', `input,name\n"a, b",\nHi,${run}\n`],
  ])('keeps %s as it was typed, and adds it once: %j', (path, before, after) => {
    expect(add(path, before)).toBe(after);
    expect(add(path, after)).toBeUndefined();
  });

  test.each(['a.yaml', 'a.json', 'a.jsonl', 'a.csv', 'a.tsv'])('any text comes back from a new %s', (path) => {
    for (const input of ['=1+1', "'=x", ' a, "b"; #c\n\n- d\n\n', 'null', '\tx']) {
      const example = { input, variables: { shop: '007' } };
      expect(read(path, add(path, '', example)!)).toMatchObject([{ ...example, run }]);
    }
  });

  test('a CSV gets no formula, and nothing that it would give back changed', () => {
    expect(add('a.csv', '', { input: '=1+1' })).toContain(",'=1+1,");
    expect(() => add('a.csv', '', { input: { order: 1 } })).toThrow('is not text');
    expect(() => add('a.csv', '', { variables: { name: 'Ann' } })).toThrow('cannot hold');
  });
});
