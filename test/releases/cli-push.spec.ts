import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { readAgentFile } from '#libs/agent-file/read';
import { servedForTests } from '../support/cli.js';
import { activeNumber, headPosition, repository } from '../support/cli-scene.js';
import { describeWithSharedData, sharedData } from '../support/shared-data.js';

const served = servedForTests();

test('a push says what became of the file', async () => {
  served.write('mail.md', '---\nschedule: daily\nvariables: { days: 30 }\n---\nOne.\n');
  expect(await served.ok('push mail.md')).toMatch(
    /^mail: created.*dry run.*\n {2}Kept, but not acted on: schedule, variables\n.*days: A default is text/,
  );
  expect(await served.ok('push mail.md')).toContain('mail: unchanged');
  served.write('mail.md', 'Two.\n');
  expect(await served.ok('push mail.md')).toContain('saved as draft 2');
  expect(await served.ok('push mail.md')).toContain('draft 2 already holds');
  expect(await served.ok('push mail.md --live')).toBe('mail: activated. Revision 2 is active (live).\n');
});

test('a pipeline that runs again does not undo a rollback until it names what it replaces', async () => {
  await served.ok(['push', served.write('piped.md', 'One.\n')]);
  await served.ok(['push', served.write('piped.md', 'Two.\n'), '--activate']);
  await served.client.rollBack({ agent: 'piped' });
  expect(await served.ok('push piped.md --activate')).toMatch(/nothing done[^]*--activate --replaces 1/);

  served.write('piped.md', 'Three.\n');
  const refused = await served.run('push piped.md --activate');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/-Two\.\n\+One\.[^]*add --replaces 1/) });
  expect(await served.json('push piped.md --activate --replaces 1')).toMatchObject([{ result: 'activated' }]);
  expect(await activeNumber(served, 'piped')).toBe(3);
});

test('a push records its commit, and whether the file differed from it', async () => {
  const commit = repository(served, 'repo').commit('Add it', { 'agents/tracked.md': 'One.\n' });
  const [clean] = await served.json('push repo/agents/tracked.md');
  expect(clean.revision.provenance).toMatchObject({
    commit,
    subject: 'Add it',
    path: 'agents/tracked.md',
    dirty: false,
  });
  const [changed] = await served.json(['push', served.write('repo/agents/tracked.md', 'Two.\n')]);
  expect(changed.revision.provenance).toMatchObject({ commit, dirty: true });
});

test('names come from --name, from the path, or with standard input', async () => {
  const files = [served.write('team/a/agent.md', 'A.'), served.write('team/b/agent.md', 'B.')];
  const names = (outcomes: { agent: { name: string } }[]) => outcomes.map(({ agent }) => agent.name);
  expect(names(await served.json(['push', ...files, '--name-from', 'path']))).toEqual(['team.a.agent', 'team.b.agent']);
  expect(names(await served.json('push - --name fed', { stdin: 'Fed.' }))).toEqual(['fed']);
});

test('every bad file is named, and nothing is written', async () => {
  const before = await headPosition(served);
  const { code, stderr } = await served.run([
    'push',
    served.write('good.md', 'Good.'),
    served.write('broken.md', '---\ntools: [a\n---\nText'),
    served.write('latin.md', Buffer.from('caf\xe9', 'latin1')),
    served.write('huge.md', 'x'.repeat(2 ** 20 + 1)),
    'missing.md',
    'data',
  ]);
  expect({ code, lines: stderr.trimEnd().split('\n') }).toEqual({
    code: 1,
    lines: [
      /broken\.md, line \d/,
      /latin\.md.*not UTF-8/,
      /huge\.md.*1 MiB/,
      /missing\.md: no such/,
      /folder/,
      /Nothing/,
    ].map((line) => expect.stringMatching(line)),
  });
  const collision = await served.run(['push', 'good.md', served.write('other/Good.md', 'Other.')]);
  expect(collision).toMatchObject({ code: 1, stderr: expect.stringContaining('would land on one agent') });
  expect(await headPosition(served)).toBe(before);
});

test('a file that the server refuses fails the push, and the others still go', async () => {
  const unknownFile = served.write('refused.yaml', 'instructions: Work.\nfiles: [{name: a, file: nowhere}]');
  const { code, stdout } = await served.run(['push', unknownFile, served.write('accepted.md', 'Work.'), '--json']);
  expect({ code, outcomes: JSON.parse(stdout) }).toMatchObject({
    code: 1,
    outcomes: [{ path: unknownFile, problem: { code: 'invalid-configuration' } }, { result: 'created' }],
  });
});

test.each(['push', 'push a.md b.md --name x', 'push a.md --replaces 1', 'push a.md --name-from title', 'pull a/b'])(
  '`%s` is wrong usage',
  async (command) => expect(await served.run(command)).toMatchObject({ code: 2, stdout: '' }),
);

test('pull is exact, and what it prints pushes back as no change', async () => {
  const config = { instructions: 'Ring \x07 and \x1b[31mred.  \n\n', tools: [] };
  await served.client.createAgent({ name: 'exact', config });
  await served.client.forkRevision({ agent: 'exact', config: { instructions: 'Draft.' } });
  const file = await served.ok('pull exact');
  expect(file).toBe(`---\nname: exact\ntools: []\n---\n${config.instructions}`);
  expect(await served.ok('push -', { stdin: file })).toContain('unchanged');
  expect(await served.ok('push -', { stdin: await served.ok('pull exact --json') })).toContain('unchanged');
  expect(await served.json('pull exact --revision 2')).toEqual({ name: 'exact', instructions: 'Draft.' });
  expect(await served.run('pull nobody')).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('nobody') });
});

describeWithSharedData('real .agentuse files', () => {
  test('survive push and pull', async () => {
    const names = readdirSync(sharedData('agentuse-files')).filter((name) => name.endsWith('.agentuse'));
    const paths = names.map((name) => sharedData('agentuse-files', name));
    const outcomes = await served.json(['push', ...paths]);
    expect(outcomes).toMatchObject(Array(4).fill({ result: 'created' }));

    const pulled: string[] = [];
    for (const [index, path] of paths.entries()) {
      const text = await served.ok(['pull', outcomes[index].agent.name]);
      expect(readAgentFile(Buffer.from(text), path).config).toEqual(readAgentFile(readFileSync(path), path).config);
      pulled.push(served.write(`pulled/${names[index]}`, text));
    }
    expect(await served.json(['push', ...pulled])).toMatchObject(Array(4).fill({ result: 'unchanged' }));
  });
});

test("a Copilot agent takes its file's name, is told of its unenforced tools, and pulls back", async () => {
  const keys = 'name: Code Reviewer (beta)\nmodel: [first, second]\ntools: [acme.pull-requests/fetch]';
  const pushed = await served.ok(['push', served.write('reviewer.md', `<!-- MIT -->\n---\n${keys}\n---\nGo.`)]);
  expect(pushed).toMatch(/^reviewer: created.*\n.*unenforced for: acme\.pull-requests\/fetch\n/);
  const pulled = await served.ok('pull reviewer');
  expect(pulled).toContain('name: reviewer\ntitle: Code Reviewer (beta)\nmodel:\n  - first\n  - second\n');
  expect(await served.ok('push -', { stdin: pulled })).toContain('reviewer: unchanged');
});
