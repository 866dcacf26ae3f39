import { describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { AgentFileError } from './error.js';
import { readAgentFile } from './read.js';
import { writeAgentFile } from './write.js';

const read = (content: string | Buffer, path = 'a.md') => readAgentFile(Buffer.from(content), path);
const configOf = (yaml: string) => read(`---\n${yaml}\n---\nGo.`).config;

describe('a file as people save it', () => {
  const clean = '---\nname: triage\nmodel: sonnet\ntools: Read, Bash(a, b)\n---\n\nSort mail.  \n\n---\nBe kind. \n';
  const config = { model: 'sonnet', tools: ['Read', 'Bash(a, b)'], instructions: '\nSort mail.  \n\n---\nBe kind. \n' };

  test.each([
    ['clean', clean],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a byte-order mark', `\ufeff${clean}`],
    ['blank lines first', `\ufeff\n \n${clean}`],
    ['an HTML comment first', `<!--\nMIT\n-->\n\n${clean}`],
    ['two HTML comments first', `<!-- a --> <!-- b -->\n${clean}`],
    ['an HTML comment, then a YAML comment', `<!-- a -->\n${clean.replace('---\n', '---\n# a comment\n')}`],
    ['spaces after the fences', clean.replace('---\n', '--- \n').replace(')\n---', ')\n---\t')],
    ['another key order', clean.replace('name: triage\nmodel: sonnet', 'model: sonnet\nname: triage')],
    ['tools as a list', clean.replace('Read, Bash(a, b)', '\n  - Read\n  - Bash(a, b)')],
    ['tools in brackets', clean.replace('Read, Bash(a, b)', '[Read, Bash(a, b)]')],
    ['a trailing comma', clean.replace('Read, Bash(a, b)', 'Read,Bash(a, b),')],
  ])('reads alike: %s', (_, text) => {
    expect(read(text)).toEqual({ name: 'triage', config, keptKeys: [] });
  });

  test.each(['a.json', 'a.yaml', 'A.YML'])('reads alike as %s', (path) => {
    const text = JSON.stringify({ name: 'triage', ...config }, null, '\t');
    expect(read(`\ufeff${text}`, path)).toEqual({ name: 'triage', config, keptKeys: [] });
  });

  test.each([
    ['JSON', JSON.stringify({ name: 'triage', ...config }, null, 2)],
    ['YAML', `# Mail\n${stringify({ name: 'triage', ...config })}`],
    ['Markdown', clean],
  ])('reads alike from a pipe, which has no extension: %s', (_, text) => {
    expect(read(text, '-')).toEqual({ name: 'triage', config, keptKeys: [] });
  });

  test.each([
    'Answer as {"instructions": "…"}.',
    '{"role": "clerk"}',
    '# Clerk\nYou get:\ninstructions: what to do',
    '```json\n{"paid": true}\n```\nAnswer like that.',
    '<!-- Draft -->\n---\nSort mail.',
    '<!-- Draft -->\n---\n# Mail\nSort it.\n---\nBe kind.',
    'Write files like this:\n```\n---\ntools: Read\n---\n```',
  ])('stays instructions, though it looks a little like more: %j', (instructions) => {
    expect(read(instructions, '-').config).toEqual({ instructions });
  });

  test('needs no front matter', () => {
    expect(read('\n# Triage\n---\n')).toEqual({ config: { instructions: '\n# Triage\n---\n' }, keptKeys: [] });
    expect(read('---\n---\nGo.').config).toEqual({ instructions: 'Go.' });
  });
});

describe('fields', () => {
  test.each(['tools:', 'tools: []', 'tools: ""'])('%s is an empty list', (yaml) => {
    expect(configOf(yaml).tools).toEqual([]);
  });

  test('missing tools stay missing, as does any other key with no value', () => {
    expect(read('---\nname:\nmodel:\ngates:\n---\nGo.')).toStrictEqual({
      config: { instructions: 'Go.' },
      keptKeys: [],
    });
  });

  test('text stays as it was typed', () => {
    const file = read('---\nname: 007\nmodel: 4.0\ntitle: 2024\nqueues: [1e3]\ncriteria:\n- text: True\n---\nGo.');
    expect(file.name).toBe('007');
    expect(file.config).toMatchObject({ model: '4.0', title: '2024', queues: ['1e3'], criteria: [{ text: 'True' }] });
  });

  test("unknown keys, and other products' shapes of ours, are kept and named", () => {
    const file = read('---\nschedule: 1m\ntools: {bash: true}\nskills: pdf, xlsx\nextra: {model: 1}\n---\nGo.');
    const extra = { schedule: '1m', tools: { bash: true }, skills: 'pdf, xlsx', model: 1 };
    expect(file).toEqual({ config: { instructions: 'Go.', extra }, keptKeys: Object.keys(extra) });
  });

  test('kept values lose nothing', () => {
    const { extra } = configOf('version: 1.10\nzip: 01234\nheat: 0.70\nday: 2024-01-01\n1.0: no\n__proto__: {a: 0x1f}');
    expect(JSON.stringify(extra)).toBe(
      '{"version":"1.10","zip":"01234","heat":0.7,"day":"2024-01-01","1.0":"no","__proto__":{"a":31}}',
    );
  });

  test('aliases and merges are expanded', () => {
    const { extra } = configOf('a: &base {x: 1, y: 2}\nb: {y: 3, <<: *base}');
    expect(extra).toEqual({ a: { x: 1, y: 2 }, b: { x: 1, y: 3 } });
  });
});

describe("other products' files", () => {
  test('front matter behind a comment may start with a hyphenated key', () => {
    const { config } = read('<!-- a -->\n---\nargument-hint: A diff\ntools: [read]\n---\nGo.');
    expect(config).toEqual({ instructions: 'Go.', tools: ['read'], extra: { 'argument-hint': 'A diff' } });
  });

  test.each([
    ['name: Code Reviewer (beta)', { title: 'Code Reviewer (beta)' }],
    ['name: Code Reviewer\ntitle: Reviews', { title: 'Reviews', extra: { name: 'Code Reviewer' } }],
    ["model: ['Big (preview)', 4.0]", { model: ['Big (preview)', '4.0'] }],
    ['tools: *', { tools: ['*'] }],
    ['tools:\n  [\n    docs/*,\n    a.b/c,\n  ]', { tools: ['docs/*', 'a.b/c'] }],
    [
      'description: Use when: asked\nargument-hint: A diff\npermission:\n  bash: deny',
      { description: 'Use when: asked', extra: { 'argument-hint': 'A diff', permission: { bash: 'deny' } } },
    ],
  ])('%j is read, and written back', (yaml, fields) => {
    const { name, config } = read(`---\n${yaml}\n---\nGo.`);
    expect({ name, config }).toEqual({ config: { ...fields, instructions: 'Go.' } });
    expect(read(writeAgentFile('a', config)).config).toEqual(config);
  });
});

describe('an unquoted description', () => {
  test.each([
    'Sorts mail. Examples: user: "hi"',
    'Sorts mail. Examples: user: "hi"\nuser: "sort this"\nassistant: "done"',
    'Sorts mail. Examples:\n\n<example>\nContext: a full inbox # 3\nuser: "hi"\n  assistant: ok\n</example>',
    'Sorts mail\nand files it',
    'Sorts mail\nuser: "hi" she says\nassistant: ok',
    'Sorts mail\nuser: a\nassistant: b\nuser: c\nassistant: d',
    'Sorts mail.\\nExamples: \\n<example>',
    '**Always** use it',
    '[Beta] Sorts: mail',
  ])('is read whole, and the keys below it are kept: %j', (description) => {
    expect(configOf(`description: ${description}\n\n# the rest\ntools: Read\nmodel: opus\ncolor: red`)).toEqual({
      description,
      tools: ['Read'],
      model: 'opus',
      instructions: 'Go.',
      extra: { color: 'red' },
    });
  });

  test('may hold any number of colons', () => {
    expect(configOf(`description: ${'a: '.repeat(5000)}b`).description).toBe(`${'a: '.repeat(5000)}b`);
  });

  test('may be the last key', () => {
    expect(configOf('description: Use when: asked\nuser: hi').description).toBe('Use when: asked\nuser: hi');
  });

  test('is read as YAML where it is valid', () => {
    expect(configOf('description: Sorts\n  mail\nowner: ops-1')).toMatchObject({
      description: 'Sorts mail',
      extra: { owner: 'ops-1' },
    });
  });
});

test('a kept key whose whole value begins with "#" holds that text', () => {
  const config = configOf('color: #ff0000\nnotify:\n  channel: #alerts\nowner: # nobody\ntools: #Read');
  expect(config.extra).toEqual({ color: '#ff0000', notify: { channel: '#alerts' }, owner: null });
  expect(config.tools).toEqual([]);
});

describe('a "#" in unquoted prose', () => {
  test.each(['Fixes #12 in the tracker', '#1 at sorting', 'Fixes #12: see # 3', 'Knows C#', '12 #3'])(
    'is text: %j',
    (text) => {
      const prose = `title: ${text} \ndescription: ${text}\ncriteria:\n  - text: ${text}`;
      expect(configOf(`${prose}\n# a comment\nowner: ops-1`)).toEqual({
        title: text,
        description: text,
        criteria: [{ text }],
        instructions: 'Go.',
        extra: { owner: 'ops-1' },
      });
      expect(read(`instructions: Go.\n  Then ${text.replace(/: .*/, '')}`, 'a.yaml').config.instructions).toBe(
        `Go. Then ${text.replace(/: .*/, '')}`,
      );
    },
  );

  test('is a comment after a name, a quote or no value', () => {
    expect(configOf('model: opus #fast\ndescription: "Sorts" #mail\ntitle: # to do\nnotes: a #b')).toEqual({
      model: 'opus',
      description: 'Sorts',
      instructions: 'Go.',
      extra: { notes: 'a' },
    });
  });
});

describe('a refusal names its cause', () => {
  const bomb = [...'bcdefghij'].map((key, at) => `${key}: &${key} [${`*${'abcdefghij'[at]},`.repeat(9)}]`).join('\n');

  test.each([
    ['model: a: b', /line 3: The YAML is not valid/],
    ['tools: [Read', /line 3: The YAML is not valid/],
    ['description: "never closed', /line 3: The YAML is not valid/],
    ['description: [never closed', /line 3: The YAML is not valid/],
    ['description: Use when: asked\nuser: hi\nmodel: a: b', /line 5: The YAML is not valid/],
    ['description: Sound\nowner: a: b', /line 4: The YAML is not valid/],
    ['description: Sound\ntools:Read\nmodel: a', /line 4: The YAML is not valid/],
    ['description: Sound\n  tools: Read', /line 4: "tools:" is indented/],
    ['description: Counts the # of rows', /line 3: It is not clear whether "# " starts a comment/],
    ['model: a\nmodel: b', /line 4: The key "model" is given twice/],
    ['description: a: b\ndescription: c', /line 4: The key "description" is given twice/],
    ['a: {1: x, "1": y}', /line 3: The key "1" is given twice/],
    ['a: 1\nextra: {a: 2}', /line 3: The key "a" is given both/],
    ['"\\e[2J": 1\n"\\e[2J": 2', /The key "\\u001b\[2J"/],
    ['a: .inf', /line 3: JSON cannot hold \.inf/],
    ['a: .nan', /JSON cannot hold/],
    ['a: 1e-999', /JSON cannot hold/],
    ['a: 9007199254740993', /JSON cannot hold 9007199254740993 exactly/],
    ['a: !!binary aGk=', /line 3: .* is a tag/],
    ['a: {{ template }}', /line 3: .*a key must be text/],
    ['a: "\\ud800"', /line 3: .*surrogate/],
    ['a: *nothing', /line 3: .*alias/],
    ['a: &a [*a]', /deeper than the limit of 64/],
    [`a: ${'['.repeat(64)}${']'.repeat(64)}`, /deeper than the limit of 64/],
    [`a: &a ${'x'.repeat(99)}\n${bomb}`, /aliases expanded.* 512 KiB/],
    [`a: ${'['.repeat(500_000)}`, /line 3: .*deeper than the limit of 64/],
    ['model:\u00a0a\ncolor: red', /line 3: .*invisible character U\+00A0/],
    ['limits:\n\u00a0\u00a0seconds: 5', /line 4: .*no-break space/],
    ['gates: [a,\u00a0b]', /line 3: .*no-break space/],
    ['- a list', /line 3: Expected keys with values/],
    ['name: [a]', /line 3: The name must be text/],
    ['extra: 1', /line 3: "extra" must hold keys/],
    ['tools: Read, Bash(a, Grep', /line 3: A parenthesis in "tools" is never closed/],
    ['limits:\n  seconds: 5\n  steps: 0', /line 5: limits\.steps: /],
    ['instructions: Stop.', /line 3: There are instructions both/],
  ])('front matter, case %#', (yaml, message) => {
    const reading = () => read(`\n---\n${yaml}\n---\nGo.`);
    expect(reading).toThrow(AgentFileError);
    expect(reading).toThrow(message);
  });

  test.each<[string, string | Buffer, RegExp]>([
    ['empty.md', '', /^empty\.md: The file is empty/],
    ['blank.md', '\ufeff \r\n', /The file is empty/],
    ['no-body.md', '---\nname: a\n---\n \n', /instructions are empty/],
    ['blank.yaml', 'instructions: " "', /line 1: .*must not be empty/],
    ['open.md', '\n---\nname: a\nGo.', /line 2: .*never closed/],
    ['latin-1.md', Buffer.from('Café', 'latin1'), /not UTF-8/],
    ['utf-16.md', Buffer.from('Go.', 'utf16le'), /Save it as UTF-8/],
    ['utf-16-marked.md', Buffer.from('\ufeff日本', 'utf16le'), /Save it as UTF-8/],
    ['huge.md', Buffer.alloc(2 ** 20 + 1, 'a'), /limit of 1 MiB/],
    ['long.md', Buffer.alloc(2 ** 19, 'a'), /limit of 512 KiB/],
    ['comma.json', '{\n"instructions": "Go.",\n}', /line 3: The JSON is not valid/],
    ['twice.json', '{"instructions": "a",\n"instructions": "b"}', /line 2: .*given twice/],
    ['piped', '{"instructions": "Go.",}', /The JSON is not valid/],
    ['fenced.md', '```markdown\n---\ntools: Read\n---\nGo.\n```', /line 1: .*code fence/],
    ['fenced.yaml', '\n```yaml\ninstructions: Go.\n```', /line 2: .*code fence/],
    ['fenced.json', '```json\n{"instructions": "Go."}\n```', /line 1: .*code fence/],
    ['fenced.agent.md', '<!-- a -->\n~~~\n---\n# b\nmodel: c\n---\nGo.\n~~~', /line 2: .*code fence/],
    ['licensed.md', '<!--\nMIT\n-->\n\n---\nmodel: a: b\n---\nGo.', /line 6: The YAML is not valid/],
    ['headed.md', '# Mail\n\n---\ntools: Read\n---\nGo.', /line 4: .*must open the file/],
    ['unopened.md', 'name: a\ntools: Read\n---\nGo.', /line 1: .*must open the file/],
    ['pulled.yaml', '---\nname: a\n---\nGo.', /line 3: .*ends in \.md/],
  ])('%s', (path, content, message) => {
    expect(() => read(content, path)).toThrow(message);
  });
});
