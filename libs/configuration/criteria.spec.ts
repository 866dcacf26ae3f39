import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { toCandidate } from './candidate.js';
import { successCriteria } from './success-criteria.js';

const candidate = (config: object) => toCandidate(config, (use, text) => hash('sha256', `${use} ${text}`));
const section = (...items: string[]) => `Pay.\n\n## Success criteria\n\n${items.map((item) => `- ${item}\n`).join('')}`;

test.each([
  ['a heading', '# Job\n- no\n## Success criteria\n- A\n- B\n## Next\n- no'],
  ['CRLF, numbers and a closed heading', '### 3. SUCCESS CRITERIA ###\r\n\r\n1. A\r\n2) B\r\n'],
  ['an underlined heading', 'Success Criteria\n---\n* A\n* B\n\nNext\n---\n* no'],
  ['a bold label', '**Success criteria:**\n- [ ] A\n- [x] B\n\nAlso:\n- no'],
  ['a label that another follows at once', 'Success criteria:\nIt is good when:\n- A\n- B\n**Notes:**\n- no'],
  ['subheadings and prose', '## ✅ Success criteria\nAll of:\n### One\n- A\n\nAnd:\n\n### Two\n- B\n# Next\n- no'],
  ['code blocks', '```\n## Success criteria\n- no\n```\n## Success criteria\n- A\n```\n# no\n- no\n```\n- B'],
  ['a repeat', section('A', 'B', 'A')],
  ['paragraphs', '## Success criteria\n\nA\n\nB\n'],
])('a section is read with %s', (_, instructions) => {
  expect(successCriteria(instructions)).toEqual(['A', 'B']);
});

test('wrapped lines and nested items belong to their item', () => {
  expect(successCriteria(section('Cites\n  the order', 'Gives\n  - a date'))).toEqual([
    'Cites the order',
    'Gives - a date',
  ]);
});

test('a mention is no section', () => {
  expect(successCriteria('Agree on success criteria first.\n- Success criteria\n- Scope')).toEqual([]);
});

test('derived criteria follow the instructions when a configuration comes back as it was read', () => {
  const read = candidate({ instructions: section('A', 'B') });
  expect(candidate(read.config)).toEqual(read);
  const edited = candidate({ ...read.config, instructions: section('C', 'B') });
  expect(edited.config.criteria).toMatchObject([
    { text: 'C', severity: 'medium', derived: true },
    read.config.criteria![1],
  ]);
  expect(candidate({ ...read.config, instructions: 'Pay.' }).manifest.criteria).toEqual([]);
});

test('listed criteria come in place of derived ones', () => {
  const { config } = candidate({ instructions: section('A'), criteria: [{ text: 'Z' }] });
  expect(config.criteria).toEqual([{ id: expect.any(String), text: 'Z', severity: 'medium' }]);
});

test('changing a derived criterion makes the list a listed one, and keeps the ids', () => {
  const read = candidate({ instructions: section('A', 'B') });
  const [a, b] = read.config.criteria!;
  const changed = candidate({ ...read.config, criteria: [{ ...a, severity: 'critical' }, b] });
  expect(changed.hash).not.toBe(read.hash);
  expect(changed.config.criteria).toEqual([
    { id: a.id, text: 'A', severity: 'critical' },
    { id: b.id, text: 'B', severity: 'medium' },
  ]);
});

test('an id follows from the text and the check alone', () => {
  const idOf = (criterion: object) =>
    candidate({ instructions: 'Pay.', criteria: [criterion] }).manifest.criteria[0].id;
  expect(idOf({ text: 'A', id: 'mine', severity: 'low', judge: 'local:qwen3' })).toBe(idOf({ text: 'A' }));
  const checked = ['x', 'y'].map((text) => idOf({ text: 'A', check: { kind: 'contains', text } }));
  expect(new Set([...checked, idOf({ text: 'A' }), idOf({ text: 'B' })]).size).toBe(4);
});

test('a section past the limit is refused', () => {
  const { faults } = candidate({ instructions: section(...Array.from({ length: 1500 }, (_, at) => `Item ${at}`)) });
  expect(faults).toEqual([{ path: 'config.instructions', message: expect.stringContaining('1000') }]);
});
