import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { toCandidate } from './candidate.js';
import { capabilityChanges } from './capabilities.js';
import { mergeConfigurations } from './merge.js';
import { suggestNote } from './note.js';
import { missingValues, render, renderedLength } from './variables.js';
import { capabilityChangesWithoutSource, diffWithoutSource, lacksSource, WITHHELD, withoutSource } from './withheld.js';

const vectors = JSON.parse(readFileSync('sdks/vectors.json', 'utf8'));
const candidate = (config) => toCandidate(config, (_use, text) => text);
const faults = (config) => candidate({ instructions: 'x', ...config }).faults;

test.each<ReturnType<typeof JSON.parse>>(vectors.render)('$name', ({ config, values, text, missing = [] }) => {
  expect(missingValues(config, values)).toEqual(missing);
  if (text !== undefined) expect([render(config, values), renderedLength(config, values)]).toEqual([text, text.length]);
});

test('the two keys are hashed, and change no hash where they are missing or empty', () => {
  const hashOf = (config) => candidate({ instructions: 'x', ...config }).hash;
  for (const config of [{}, { variables: {}, parameters: {} }]) expect(hashOf(config)).toBe('{"instructions":"x"}');
  const others = [{ variables: { a: null } }, { variables: { a: '' } }, { parameters: { temperature: 0 } }, {}];
  expect(new Set(others.map(hashOf)).size).toBe(4);
});

test('a save refuses a name that is used and not declared, once there are variables', () => {
  const instructions = '{{a}} {{b}} {{b}} {{ c }} {{d.e}} {{constructor}}';
  expect(faults({ instructions })).toEqual([]);
  expect(faults({ instructions, variables: { a: null } })).toEqual([
    { path: 'config.instructions', message: expect.stringContaining('{{b}} is not declared') },
    { path: 'config.instructions', message: expect.stringContaining('{{constructor}} is not declared') },
  ]);
});

test.each([
  [{ variables: { a: 30 } }, 'config.variables.a', 'A default is text'],
  [{ variables: { 'a b': null } }, 'config.variables["a b"]', 'is a letter'],
  [{ parameters: { max_tokens: 5 } }, 'config.parameters.max_tokens', 'Not known'],
  [{ parameters: { temperature: -1 } }, 'config.parameters.temperature', '0'],
])('a save refuses %j', (config, path, words) => {
  expect(faults(config)).toEqual([{ path, message: expect.stringContaining(words) }]);
});

const before = { instructions: 'x', variables: { kept: null, tone: 'Secretly', gone: null } };
const after = {
  instructions: 'x',
  variables: { kept: null, tone: null, customer: null, days: 'Secret 30' },
  parameters: { temperature: 0, maxOutputTokens: 500 },
};

test('only a variable that has become required is breaking, also under hidden source', () => {
  for (const changes of [capabilityChanges, capabilityChangesWithoutSource])
    expect(changes(before, after).map(({ item, change, effect }) => `${item} ${change} ${effect}`)).toEqual([
      'tone changed breaking',
      'gone removed neither',
      'customer added breaking',
      'days added neither',
      'temperature added neither',
      'maxOutputTokens added narrowing',
    ]);
  expect(suggestNote(before, after).description).toBe('Variables: 2 added, 1 removed, 1 changed. Parameters: 2 added.');
});

test('defaults are source, and what stands in for one cannot be saved', () => {
  const { variables, parameters } = withoutSource(after);
  expect([variables, parameters]).toEqual([{ ...after.variables, days: WITHHELD }, after.parameters]);
  expect(JSON.stringify(diffWithoutSource(before, after))).not.toContain('Secret');
  expect(lacksSource({ instructions: 'x', variables })).toBe(true);
});

test('variables and parameters merge by name, and a required variable is not a missing one', () => {
  const base = { variables: { a: 'x', b: null, c: 'x' }, parameters: { seed: 1 } };
  const mine = { variables: { a: null, b: null, c: 'mine', d: null }, parameters: { seed: 1, temperature: 0 } };
  const theirs = { variables: { a: 'x', c: 'theirs' }, parameters: { seed: 2 } };
  const { config, conflicts } = mergeConfigurations<object>({ base, mine, theirs }, 'theirs');
  expect(config).toEqual({ variables: { a: null, c: 'theirs', d: null }, parameters: { seed: 2, temperature: 0 } });
  expect(conflicts).toMatchObject([{ field: 'variables', path: ['c'] }]);
});
