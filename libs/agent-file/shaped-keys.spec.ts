import { expect, test } from '@jest/globals';
import { readAgentFile } from './read.js';
import { writeAgentFile } from './write.js';

const read = (text: string, path = 'a.md') => readAgentFile(Buffer.from(text), path).config;
const ours = { variables: { customer: null, days: '30' }, parameters: { temperature: 0.2 } };
const YAML = 'variables:\n  customer:\n  days: "30"\nparameters: { temperature: 0.2 }\n';

test('variables and parameters are read in every format, and written back', () => {
  const config = { instructions: 'Help {{customer}}.', ...ours };
  expect(read(`---\n${YAML}---\nHelp {{customer}}.`)).toEqual(config);
  expect(read(`${YAML}instructions: Help {{customer}}.`, 'a.yaml')).toEqual(config);
  expect(read(JSON.stringify(config), 'a.json')).toEqual(config);
  expect(read(writeAgentFile('a', config))).toEqual(config);
});

test.each([
  { variables: ['a'], parameters: { type: 'object', properties: {} } },
  { variables: { a: { default: 'x' } }, parameters: { max_tokens: 5 } },
  { variables: { days: 30 }, parameters: 'none' },
  { variables: null, parameters: null },
])('a value of another shape stays a kept key, in its place: %j', (extra) => {
  const config = read(JSON.stringify({ instructions: '{{a}}', ...extra }), 'a.json');
  expect(config).toEqual({ instructions: '{{a}}', extra });
  expect(writeAgentFile('a', config)).not.toContain('extra:');
});

test('kept keys that were stored with this shape are written under extra, and so keep their meaning', () => {
  const stored = { instructions: '{{customer}}', extra: ours };
  expect(writeAgentFile('a', stored)).toContain('extra:\n  variables:');
  expect(read(writeAgentFile('a', stored))).toEqual(stored);
});

test('they end an unquoted description only where they open a map', () => {
  const description = 'Plans trips. Takes: a city\nparameters: the city and a date\n  variables: none';
  expect(read(`---\ndescription: ${description}\n${YAML}---\nx`)).toEqual({ description, instructions: 'x', ...ours });
});
