import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { type Keep, mergeConfigurations } from './merge.js';

const merge = (base: object, mine: object, theirs: object, keep?: Keep) =>
  mergeConfigurations({ base, mine, theirs }, keep);
const text = (lines: string[] | string) => ({ instructions: [...lines].join('\n') });
const holds = <Values>(property: fc.IProperty<Values>) => fc.assert(property, { seed: 17, numRuns: 300 });

const lines = fc.array(fc.constantFrom('a', 'b', 'c', 'd', ''), { maxLength: 8 });
const names = fc.shuffledSubarray(['w', 'x', 'y', 'z']);
const config = fc.record(
  {
    instructions: lines.map((some) => `${some.join('\n')}\n`),
    model: fc.constantFrom('one', 'two', ['one', 'two']),
    tools: names,
    limits: fc.record({ steps: fc.integer({ min: 1, max: 3 }) }, { noNullPrototype: true }),
    skills: fc.uniqueArray(
      fc.record(
        { name: fc.constantFrom('p', 'q'), instructions: fc.constantFrom('a', 'a\nb', 'c') },
        { noNullPrototype: true },
      ),
      {
        selector: ({ name }) => name,
        minLength: 1,
      },
    ),
  },
  { requiredKeys: ['instructions'], noNullPrototype: true },
);

test('a change that one side made, or both, stands as it is', () =>
  holds(
    fc.property(config, config, (base, changed) => {
      const clean = { config: changed, conflicts: [], settled: true };
      expect([merge(base, changed, base), merge(base, base, changed), merge(base, changed, changed)]).toEqual([
        clean,
        clean,
        clean,
      ]);
    }),
  ));

test('it does not matter which side is mine, but for the order of items', () => {
  const sorted = ({ tools, skills, ...rest }: { tools?: string[]; skills?: object[] }) => ({
    ...rest,
    tools: tools?.toSorted(),
    skills: new Set(skills),
  });
  holds(
    fc.property(config, config, config, (base, one, other) => {
      const [forth, back] = [merge(base, one, other, 'mine'), merge(base, other, one, 'theirs')];
      expect(sorted(forth.config)).toEqual(sorted(back.config));
      expect([forth.conflicts.length, forth.settled]).toEqual([back.conflicts.length, true]);
    }),
  );
});

test('changes to different lines all stand, even side by side', () => {
  const change = fc.tuple(fc.constantFrom('mine', 'theirs', 'nobody'), fc.constantFrom(0, 1, 2));
  holds(
    fc.property(fc.array(change, { maxLength: 12 }), (changes) => {
      const by = (...sides: string[]) =>
        text([
          'top',
          'of it',
          ...changes.flatMap(([side, count], at) =>
            sides.includes(side) ? [`new ${at}`, `more ${at}`].slice(0, count) : `old ${at}`,
          ),
        ]);
      expect(merge(by(), by('mine'), by('theirs'))).toEqual({
        config: by('mine', 'theirs'),
        conflicts: [],
        settled: true,
      });
    }),
  );
});

test('no line is invented, and keeping both loses none that either side wrote', () =>
  holds(
    fc.property(lines, lines, lines, (base, mine, theirs) => {
      const [was, one, other] = [base, mine, theirs].map((some) => text([...some, 'the', 'end']));
      const merged = (merge(was!, one!, other!, 'both').config as typeof was)!.instructions.split('\n').slice(0, -2);
      const written = [...mine, ...theirs];
      expect(merged.filter((line) => !written.includes(line))).toEqual([]);
      expect(written.filter((line) => !base.includes(line) && !merged.includes(line))).toEqual([]);
    }),
  ));

test('any JSON may be merged, as edits are unchecked', () => {
  const edits = fc.dictionary(
    fc.constantFrom('instructions', 'criteria', 'skills', 'tools', '__proto__'),
    fc.jsonValue(),
  );
  holds(fc.property(edits, edits, edits, (base, mine, theirs) => merge(base, mine, theirs, 'theirs').settled));
});

test('only what both changed differently is asked about, each by its order', () => {
  const sides = [
    { ...text('abcde'), model: 'one' },
    { ...text('AXcdE'), model: 'two' },
    { ...text('AYcDe'), model: 'three' },
  ] as const;
  expect(merge(...sides)).toMatchObject({
    settled: false,
    conflicts: [
      { field: 'instructions', path: [], line: 2, base: 'b', mine: 'X', theirs: 'Y' },
      { field: 'model', line: null, base: 'one', mine: 'two', theirs: 'three' },
    ],
  });
  expect(merge(...sides, ['both', 'theirs'])).toMatchObject({
    settled: true,
    config: { ...text('AYXcDE'), model: 'three' },
  });
  expect(merge(...sides, 'both').settled).toBe(false);
});

const derived = (words: string) => ({ id: words, text: words, severity: 'medium', derived: true });
test.each([
  [
    'line ends',
    { instructions: 'a\nb' },
    { instructions: 'A\r\nb' },
    { instructions: 'a\nb\nc' },
    { instructions: 'A\r\nb\r\nc' },
  ],
  ['gates', { gates: ['a'] }, {}, { gates: ['a', 'b'] }, { gates: ['b'] }],
  ['limits', {}, { limits: { steps: 1 } }, { limits: { seconds: 2 } }, { limits: { steps: 1, seconds: 2 } }],
  ['derived criteria', { criteria: [derived('a')] }, { criteria: [derived('b')] }, {}, { criteria: [derived('b')] }],
])('%s are no conflict', (_, base, mine, theirs, config) =>
  expect(merge(base, mine, theirs)).toEqual({ config, conflicts: [], settled: true }),
);

test.each([
  ['a missing list of tools may mean all of them', { tools: ['a'] }, {}, { tools: ['a', 'b'] }],
  [
    'a skill was removed and changed',
    { skills: [{ name: 's', instructions: 'a' }] },
    {},
    { skills: [{ name: 's', instructions: 'b' }] },
  ],
  ['both reworded a criterion', ...['a', 'b', 'c'].map((words) => ({ criteria: [{ text: words }] }))],
  ['a line would double', text('abc'), text('aXYc'), text('abYc')],
])('it asks where %s', (_, base, mine, theirs) => expect(merge(base, mine, theirs).conflicts).toHaveLength(1));

test('the largest texts are merged, however unlike they are and however their lines repeat', () => {
  const large = (seed: number) =>
    Array.from({ length: 170_000 }, (_, at) => 'abc'[Math.abs(Math.floor(Math.sin(at * seed) * 1e6)) % 3]!);
  const base = large(1);
  expect(merge(text(base), text(large(2)), text(large(3))).settled).toBe(false);
  expect(merge(text(base), text(['top', ...base, 'end']), text(base.with(9000, 'new'))).config).toEqual(
    text(['top', ...base.with(9000, 'new'), 'end']),
  );
});
