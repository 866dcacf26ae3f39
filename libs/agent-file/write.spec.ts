import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { changedFields } from '#libs/configuration/diff';
import { Configuration } from '#libs/configuration/schema';
import { splitFrontMatter } from './front-matter.js';
import { readAgentFile } from './read.js';
import { writeAgentFile } from './write.js';

const read = (text: string) => readAgentFile(Buffer.from(text), 'a.md');

describe('writing an agent file', () => {
  test('gives the name, the fields in one order, the kept keys, and then the instructions', () => {
    const config = {
      extra: { color: 'red' },
      tools: ['Read', 'Bash(a, b)'],
      criteria: [{ id: 'c1', text: 'Is polite' }],
      description: 'Sorts mail.\nuser: "hi"',
      instructions: '\nSort it.\n',
    };
    expect(writeAgentFile('triage', config)).toBe(
      '---\nname: triage\ndescription: |-\n  Sorts mail.\n  user: "hi"\ntools:\n  - Read\n  - Bash(a, b)\n' +
        'criteria:\n  - text: Is polite\ncolor: red\n---\n\nSort it.\n',
    );
  });

  test("puts another product's tools and skills back in place", () => {
    const file = '---\nname: a\ntools:\n  bash:\n    commands:\n      - ls\nskills:\n  - pdf\n---\nGo.';
    expect(writeAgentFile('a', read(file).config)).toBe(file);
  });

  test('puts kept keys that collide with ours under extra', () => {
    expect(writeAgentFile('a', { instructions: 'Go.', tools: [], extra: { name: 'b', tools: { x: 1 } } })).toBe(
      '---\nname: a\ntools: []\nextra:\n  name: b\n  tools:\n    x: 1\n---\nGo.',
    );
  });

  test('quotes instructions that a body would not carry', () => {
    expect(writeAgentFile('a', { instructions: 'A\r\nB\0' })).toBe(
      '---\nname: a\ninstructions: "A\\r\\nB\\u0000"\n---\n',
    );
  });

  test('quotes text that YAML 1.1 reads as something else', () => {
    expect(writeAgentFile('no', { instructions: 'Go.', title: '2024-01-01' })).toContain('"no"\ntitle: "2024-01-01"');
  });

  test('stays within the size limit when indentation would pass it', () => {
    let deep: unknown = Array(9000).fill(0);
    for (let level = 0; level < 61; level++) deep = { a: deep };
    const config = { instructions: 'Go.', extra: { deep } };
    expect(read(writeAgentFile('a', config)).config).toEqual(config);
  });
});

describe('any configuration', () => {
  const awkward = fc.constantFrom(
    ...['\n', '\n\n', '\r', '\0', '\t', ' ', '  ', '---', '...', ': ', ' #', '- ', '? ', ',', '(', ')', '"', "'", '\\'],
    ...['|', '>', '*', '&', '!', '%', '[', '{', '<<', '~', 'null', 'true', '007', '1.10', '1e3', '.inf', 'a', 'word'],
    ...['\x1b', '\x7f', '\x85', '\xa0', '\u2028', '\ufeff', '\uffff', '😀', 'description', 'user:', 'x'.repeat(60)],
  );
  const text = fc.oneof(
    { weight: 4, arbitrary: fc.string({ unit: awkward, maxLength: 6 }) },
    { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
  );
  const item = text.filter((name) => name !== '' && name.length <= 256);
  const ownKey = fc.constantFrom('name', ...Object.keys(Configuration.shape));
  const key = fc.oneof(
    text,
    ownKey,
    fc.constantFrom('__proto__', 'toJSON', 'version', '0', 'tools/#', 'k'.repeat(1100)),
  );
  const list = <T>(of: fc.Arbitrary<T>) => fc.array(of, { maxLength: 3 });
  const mapping = (of: fc.Arbitrary<unknown>) => list(fc.tuple(key, of)).map((pairs) => Object.fromEntries(pairs));
  const leaf = fc.oneof(
    text,
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.constantFrom(null, true, 2 ** 60),
  );
  const nest = (of: fc.Arbitrary<unknown>) => fc.oneof(leaf, list(of), mapping(of));
  const files = list(fc.record({ name: item, file: item }));
  const configuration = fc.record(
    {
      instructions: text.filter((instructions) => /\S/.test(instructions)),
      title: text,
      description: text,
      model: text,
      tools: list(item),
      gates: list(item),
      queues: list(fc.constantFrom('invoices', '2024', 'true', '1.0')),
      limits: fc.record({ steps: fc.integer({ min: 1, max: 99 }), credits: fc.constant(1e-7) }, { requiredKeys: [] }),
      criteria: list(fc.record({ text: item, id: text, severity: fc.constant('low') }, { requiredKeys: ['text'] })),
      files,
      skills: list(fc.record({ name: item, instructions: text, files }, { requiredKeys: ['name', 'instructions'] })),
      extra: mapping(nest(nest(leaf))),
    },
    { requiredKeys: ['instructions'] },
  );

  test('is written as valid YAML, and read back the same', () => {
    fc.assert(
      fc.property(configuration, fc.constantFrom('triage', '007', 'null'), (generated, name) => {
        const config = Configuration.parse(generated);
        const file = writeAgentFile(name, config);
        expect(parse(splitFrontMatter(file).yaml).name).toBe(name);
        expect(read(file).name).toBe(name);
        expect(changedFields(read(file).config, config)).toEqual([]);
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});
