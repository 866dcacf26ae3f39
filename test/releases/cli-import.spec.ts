import { expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { activeNumber, colleague, headPosition, repository } from '../support/cli-scene.js';
import { onTerminal } from '../support/terminal.js';

const served = servedForTests();
const subjects = async (agent: string) =>
  (await served.client.listRevisions({ agent })).items.map(({ provenance }) => provenance?.subject);

test('a history comes in under its latest name, and what cannot be read or is refused is skipped', async () => {
  const { commit } = repository(served, 'mixed');
  commit('First', { 'agents/a.md': '---\nname: old\n---\nOne.\n' });
  const broken = commit('Broken', { 'agents/a.md': '---\ntools: [\n---\nTwo.\n' });
  const refused = commit('Refused', { 'agents/a.md': '---\nfiles: [{name: a, file: nowhere}]\n---\nTwo.\n' });
  commit('Renamed only', { 'agents/a.md': '---\nname: new\n---\nOne.\n' });
  commit('Last', { 'agents/a.md': '---\nname: new\n---\nThree.\n' });

  const output = await served.ok('import mixed');
  expect(output).toContain(`Skipped ${broken.slice(0, 7)} agents/a.md, line`);
  expect(output).toMatch(new RegExp(`Skipped ${refused.slice(0, 7)} agents/a.md: .*nowhere`));
  expect(output).toContain('Imported 2 revisions of 1 agent (1 new). 2 versions skipped.');
  expect(await subjects('new')).toEqual(['First', 'Last']);
  expect(await served.ok('import mixed')).toBe('Nothing new in 1 file.\n');
});

test('a later import goes on where the last one ended, and a rollback passes over what one import went through', async () => {
  const { commit } = repository(served, 'growing');
  commit('1', { 'agents/growing.md': 'One.\n' });
  commit('2', { 'agents/growing.md': 'Two.\n' });
  await served.ok('import growing');
  commit('3, written long ago', { 'agents/growing.md': 'Three.\n' }, new Date('2020-01-01'));
  commit('4', { 'agents/growing.md': 'Four.\n' });
  expect(await served.json('import growing')).toMatchObject([{ created: false, activated: [3, 4], skipped: [] }]);
  expect(await served.client.getKnownGood({ agent: 'growing' })).toMatchObject({ number: 2 });

  await served.client.promoteAgent({ agent: 'growing' });
  commit('5', { 'agents/growing.md': 'Five.\n' });
  expect(await served.ok('import growing')).toContain('growing: left as draft 5');
  expect(await activeNumber(served, 'growing')).toBe(4);
});

test('the full history after a shallow clone sends no older commit', async () => {
  const { commit, git } = repository(served, 'deep');
  commit('1', { 'agents/deep.md': 'One.\n' });
  commit('2', { 'agents/deep.md': 'Two.\n' });
  commit('Another file', { 'notes.txt': 'Notes.\n' });
  git('clone', '--quiet', '--depth=1', `file://${served.folder}/deep`, '../shallow');
  await served.ok('import shallow');

  const before = await headPosition(served);
  expect(await served.ok('import deep')).toContain('Older than a commit that is imported');
  expect(await headPosition(served)).toBe(before);
  commit('3', { 'agents/deep.md': 'Three.\n' });
  await served.ok('import deep');
  expect(await subjects('deep')).toEqual(['Another file', '3']);
});

test('colliding names write nothing, and --name-from or a pathspec parts them', async () => {
  repository(served, 'twins').commit('Both', { 'agents/x/twin.md': 'X.\n', 'agents/y/twin.md': 'Y.\n' });
  const before = await headPosition(served);
  expect(await served.run('import twins')).toMatchObject({ code: 1, stderr: expect.stringContaining('one agent') });
  expect(await headPosition(served)).toBe(before);
  expect(await served.json('import twins agents/x')).toMatchObject([{ agent: 'twin' }]);
  expect(await served.json('import twins --name-from folder')).toMatchObject([{ agent: 'x' }, { agent: 'y' }]);
});

test("a file at a repository's root is named after that folder, wherever the import is run", async () => {
  repository(served, 'rooted').commit('1', { 'agent.md': 'One.\n' });
  expect(await served.json('import rooted agent.md --name-from folder')).toMatchObject([{ agent: 'rooted' }]);
});

test('what is no repository, or a role that may not write, fails the import', async () => {
  expect(await served.run('import nowhere')).toMatchObject({ code: 1, stderr: expect.stringContaining('nowhere') });
  repository(served, 'denied').commit('1', { 'agents/denied.md': 'One.\n' });
  const { env } = await colleague(served, 'auditor-1', 'auditor');
  expect(await served.run('import denied', { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/may not/),
  });
});

test('there is a progress bar on a terminal, and none elsewhere', async () => {
  repository(served, 'watched').commit('1', { 'agents/watched.md': 'One.\n' });
  const { code, screen } = await onTerminal('import watched', served.options()).ended;
  expect({ code, screen }).toEqual({
    code: 0,
    screen: expect.stringMatching(/Importing .* 0\/1 versions[^]*Imported 1/),
  });
  expect(await served.run('import watched')).toMatchObject({ code: 0, stderr: '' });
});
