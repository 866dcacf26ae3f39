import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { agentWithDrafts, colleague, headPosition } from '../support/cli-scene.js';
import { onTerminal } from '../support/terminal.js';

const served = servedForTests();
const two = { instructions: 'Two.\n' };
const editsOf = async (agent: string) => (await served.client.getEdits({ agent, revision: 2 })).config;

/** An editor that is a line of shell, which gets the file after it. Scratch files go where the test can see them. */
function withEditor(EDITOR: string, agent: string) {
  const TMPDIR = join(served.folder, `scratch ${agent}`);
  mkdirSync(TMPDIR, { recursive: true });
  return { env: { EDITOR, TMPDIR } };
}
const append = (line: string) => `echo '${line}' >>`;
const BREAK = `sed -i -e '2i tools: [never closed'`;

test('the result is kept as edits, and the next edit starts from them', async () => {
  await agentWithDrafts(served, 'twice', two);
  const options = withEditor(append('More.'), 'twice');
  expect(await served.ok('edit twice', options)).toContain('Kept your edits of draft 2');
  await served.ok('edit twice 2', { env: { ...options.env, VISUAL: append('Visual.') } });
  expect(await editsOf('twice')).toEqual({ instructions: 'Two.\nMore.\nVisual.\n' });
  expect(await served.client.getRevision({ agent: 'twice', revision: 2 })).toMatchObject({ config: two });
  expect(readdirSync(options.env.TMPDIR)).toEqual([]);

  expect(await served.json('edit twice --save', options)).toMatchObject({
    version: 3,
    config: { instructions: 'Two.\nMore.\nVisual.\nMore.\n' },
  });
});

test('an editor that changes nothing, or fails, writes nothing', async () => {
  await agentWithDrafts(served, 'idle', { instructions: 'No line end.' });
  const before = await headPosition(served);
  expect(await served.ok('edit idle', withEditor('echo >>', 'idle'))).toContain('Nothing was changed');
  expect(await served.run('edit idle', withEditor('false', 'idle'))).toMatchObject({ code: 1 });
  expect(await served.run('edit idle')).toMatchObject({ code: 1, stderr: expect.stringContaining('Set EDITOR') });
  expect(await headPosition(served)).toBe(before);
});

test('text that does not parse stays in a file, from which the edit goes on', async () => {
  await agentWithDrafts(served, 'broken', two);
  const { code, stderr } = await served.run('edit broken', withEditor(`${BREAK} -e '$a Precious.'`, 'broken'));
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/error: .*line \d/) });
  const path = /revline edit broken 2 --file '(.*)'/.exec(stderr)![1]!;
  expect(readFileSync(path, 'utf8')).toContain('Precious.');

  await served.ok(['edit', 'broken', '2', '--file', path], withEditor('sed -i 2d', 'broken'));
  expect(await editsOf('broken')).toEqual({ instructions: 'Two.\nPrecious.\n' });
});

test('text is not lost when the draft is activated while the editor is open', async () => {
  await agentWithDrafts(served, 'overtaken', two);
  const terminal = onTerminal('edit overtaken', served.options(withEditor('echo Editing; head -n 1 >>', 'overtaken')));
  await terminal.shows('Editing');
  await served.client.activateRevision({ agent: 'overtaken', revision: 2 });
  terminal.type('Precious.\n');
  const { code, screen } = await terminal.ended;
  expect({ code, screen }).toEqual({ code: 1, screen: expect.stringContaining('frozen') });
  expect(readFileSync(/--file '(.*)'/.exec(screen)![1]!, 'utf8')).toContain('Two.\nPrecious.\n');
});

test("a colleague's save while the editor is open makes the edits stale, and is not overwritten", async () => {
  await agentWithDrafts(served, 'shared', two);
  const { client } = await colleague(served, 'editor-1', 'editor');
  const terminal = onTerminal('edit shared --save', served.options(withEditor('echo Editing; head -n 1 >>', 'shared')));
  await terminal.shows('Editing');
  await client.saveRevision({ agent: 'shared', revision: 2, config: { instructions: 'Theirs.\n' }, ifMatch: '2' });
  terminal.type('Mine.\n');
  expect(await terminal.ended).toMatchObject({ code: 1, screen: expect.stringMatching(/\+Theirs[^]*--base 3/) });
  expect(await editsOf('shared')).toEqual({ instructions: 'Two.\nMine.\n' });
});

test('on a terminal, a fork is offered, and so is another try at broken text', async () => {
  await agentWithDrafts(served, 'offered');
  const breakThenMend = `mend() { if grep -q never "$1"; then sed -i '2d; $a Mended.' "$1"; else ${BREAK} "$1"; fi; }; mend`;
  const terminal = onTerminal('edit offered', served.options(withEditor(breakThenMend, 'offered')));
  await terminal.answer('Fork a draft from it? [y/N]', 'y\n');
  await terminal.answer('Open it again? [y/N]', 'yes\n');
  expect(await terminal.ended).toMatchObject({ code: 0 });
  expect(await editsOf('offered')).toMatchObject({ instructions: 'One.\nMended.\n' });
});

test('off a terminal, an active revision needs --fork', async () => {
  await agentWithDrafts(served, 'frozen');
  const options = withEditor(append('More.'), 'frozen');
  expect(await served.run('edit frozen', options)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--fork'),
  });
  expect(await served.ok('edit frozen --fork', options)).toContain('Forked draft 2');
});

test('edits that are no whole configuration open as JSON', async () => {
  await agentWithDrafts(served, 'partial', two);
  await served.client.putEdits({ agent: 'partial', revision: 2, config: { instructions: '', model: 'kept' } });
  await served.ok('edit partial', withEditor(`sed -i 's/""/"Filled."/'`, 'partial'));
  expect(await editsOf('partial')).toEqual({ instructions: 'Filled.', model: 'kept' });
});
