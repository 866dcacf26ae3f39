import { expect, test } from '@jest/globals';
import { abridgedCapabilities, abridgedDiff } from './abridged.js';
import { capabilityChanges } from './capabilities.js';
import { diffConfigurations } from './diff.js';

const before = { instructions: 'Pay.', model: 'a:b', tools: ['Read'] };
const after = { instructions: '😀'.repeat(5000), model: 'a:c', tools: Array.from({ length: 500 }, (_, n) => `T${n}`) };

test('a small field stays whole beside large ones, which are cut between characters', () => {
  const diff = abridgedDiff(diffConfigurations(before, after), 3000);
  expect(Object.fromEntries(diff.map(({ field, cut }) => [field, cut ?? null]))).toEqual({
    instructions: 'patch',
    model: null,
    tools: 'patch',
  });
  expect(diff.every(({ patch }) => patch.isWellFormed())).toBe(true);
  expect(Buffer.byteLength(JSON.stringify(diff))).toBeLessThan(3000);
});

test('too many capability changes still say every kind', () => {
  expect(abridgedCapabilities(capabilityChanges(before, after), 3000)).toEqual([
    { field: 'model', change: 'changed', effect: 'widening' },
    { field: 'tools', change: 'removed', effect: 'narrowing' },
    { field: 'tools', change: 'added', effect: 'widening' },
  ]);
});
