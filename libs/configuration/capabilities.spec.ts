import { createHash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { toCandidate } from './candidate.js';
import { capabilityChanges } from './capabilities.js';
import { diffConfigurations } from './diff.js';
import { Configuration } from './schema.js';

const base = { instructions: 'Pay.' };
const file = (id: string) => [{ name: 'rates', file: id }];
const skill = (instructions: string) => [{ name: 'tax', instructions }];
const hashOf = (config: object) =>
  toCandidate(config, (_, text) => createHash('sha256').update(text).digest('hex')).hash;

const OTHER_VALUES = {
  title: 'Payer',
  description: 'Pays',
  instructions: 'Pay. ',
  variables: { customer: null },
  model: 'local:small',
  parameters: { temperature: 0 },
  tools: [],
  gates: ['Bash'],
  queues: ['invoices'],
  limits: { steps: 1 },
  criteria: [{ text: 'Cites the order' }],
  files: file('a'),
  skills: skill('Add tax'),
  extra: { approval: null },
};

test.each(Configuration.keyof().options)('changing %s alone changes the hash, and the diff names it', (field) => {
  const changed = { ...base, [field]: OTHER_VALUES[field] };
  expect(hashOf(changed)).not.toBe(hashOf(base));
  expect(diffConfigurations(base, changed)).toMatchObject([{ field, patch: expect.stringMatching(/^\+/m) }]);
});

test.each([
  ['another model', { model: 'a' }, { model: 'b' }, ['widening']],
  ['a tool more', { tools: [] }, { tools: ['Bash'] }, ['widening']],
  ['a tool less', { tools: ['Bash'] }, { tools: [] }, ['narrowing']],
  ['no list of tools, which may mean all', { tools: [] }, {}, ['widening']],
  ['tools in another order', { tools: ['a', 'b'] }, { tools: ['b', 'a'] }, ['neither']],
  ['a gate more', {}, { gates: ['Bash'] }, ['narrowing']],
  ['a gate less', { tools: ['Bash'], gates: ['Bash'] }, { tools: ['Bash'] }, ['widening']],
  ['a gate less, with its tool', { tools: ['Bash'], gates: ['Bash'] }, { tools: [] }, ['narrowing', 'neither']],
  ['a queue swapped', { queues: ['a'] }, { queues: ['b'] }, ['narrowing', 'widening']],
  ['other bytes in a file', { files: file('a') }, { files: file('b') }, ['widening']],
  ['a skill reworded', { skills: skill('a') }, { skills: skill('b') }, ['widening']],
  ['a skill less', { skills: skill('a') }, {}, ['narrowing']],
  [
    'a lower limit, and a new one',
    { limits: { steps: 9 } },
    { limits: { steps: 5, seconds: 9 } },
    ['narrowing', 'narrowing'],
  ],
  [
    'a higher limit, and one lifted',
    { limits: { steps: 5, seconds: 9 } },
    { limits: { steps: 9 } },
    ['widening', 'widening'],
  ],
  ['`approval: true` removed', { extra: { approval: true } }, {}, ['widening']],
  ['a key of extra named __proto__', {}, { extra: JSON.parse('{"__proto__": 1}') }, ['widening']],
  ['only words', {}, { title: 'Payer', instructions: 'Pay twice.' }, []],
])('%s', (_, before, after, effects) => {
  expect(capabilityChanges({ ...base, ...before }, { ...base, ...after }).map(({ effect }) => effect)).toEqual(effects);
});
