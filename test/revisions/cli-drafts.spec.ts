import { expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { agentWithDrafts, colleague, headPosition } from '../support/cli-scene.js';
import { onTerminal } from '../support/terminal.js';

const served = servedForTests();
const two = { instructions: 'Two.\n', tools: ['Read', 'Bash'] };
const draftOf = (agent: string) => served.client.getRevision({ agent, revision: 2 });
const edit = (agent: string, instructions: string) =>
  served.client.putEdits({ agent, revision: 2, config: { instructions } });

test('a number may be left out only where there is exactly one open draft', async () => {
  await agentWithDrafts(served, 'many');
  expect(await served.run('diff many')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('revline fork many'),
  });
  expect(await served.json('test many')).toMatchObject({ revision: 1 });
  expect(await served.ok('fork many')).toContain('Forked draft 2 of many from revision 1.');
  expect(await served.json('fork many --from 2 --name Trial')).toMatchObject({
    number: 3,
    forkedFrom: 2,
    name: 'Trial',
  });
  expect(await served.run('abandon many')).toMatchObject({ code: 2, stderr: expect.stringContaining('drafts: 2, 3') });
  await served.ok('abandon many 2');
  expect(await served.json('diff many')).toMatchObject({ revision: 3, diff: [] });
  expect(await served.ok('revisions many')).toMatch(/\n1 +active .*\n2 +abandoned .*\n3 +draft .*Trial +-\n$/);
});

test('save takes your edits, a file or an earlier version, and fork restores one too', async () => {
  await agentWithDrafts(served, 'saved', two);
  expect(await served.ok('save saved')).toContain('nothing to save');
  await edit('saved', 'Edited.');
  expect(await served.ok('save saved')).toContain('as version 3');
  expect(await served.ok(['save', 'saved', served.write('saved.md', 'Filed.')])).toContain('as version 4');
  expect(await served.ok('save saved 2 saved.md')).toContain('already holds this');
  expect(await served.json('save saved --from-version 2')).toMatchObject({ version: 5, config: two });
  expect((await served.ok('versions saved')).match(/^\d/gm)).toEqual(['1', '2', '3', '4', '5']);
  expect(await served.json('fork saved --from 2 --from-version 3')).toMatchObject({
    config: { instructions: 'Edited.' },
  });
});

test("a stale save shows the colleague's change, loses nothing, and goes through with --base", async () => {
  await agentWithDrafts(served, 'stale', two);
  await edit('stale', 'Mine.');
  const { client } = await colleague(served, 'editor-1', 'editor');
  await client.saveRevision({ agent: 'stale', revision: 2, config: { instructions: 'Theirs.' }, ifMatch: '2' });

  for (const source of [[], [served.write('stale.md', 'Mine.')]]) {
    const { code, stdout, stderr } = await served.run(['save', 'stale', ...source, '--json']);
    expect({ code, problem: JSON.parse(stdout) }).toMatchObject({ code: 1, problem: { code: 'stale-version' } });
    expect(stderr).toMatch(/\+Theirs\.[^]*editor-1[^]*--base 3/);
  }
  expect(await draftOf('stale')).toMatchObject({ config: { instructions: 'Theirs.' } });
  expect(await served.json('save stale --base 3')).toMatchObject({ version: 4, config: { instructions: 'Mine.' } });
});

test('a file is not saved over edits until they are discarded', async () => {
  await agentWithDrafts(served, 'pending', two);
  await edit('pending', 'Precious.');
  const save = ['save', 'pending', served.write('pending.md', 'Filed.')];
  expect(await served.run(save)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('revline discard pending 2'),
  });
  expect(await served.ok('discard pending')).toContain('Discarded your edits');
  expect(await served.ok(save)).toContain('as version 3');
});

test('a save that is refused names every fault', async () => {
  await agentWithDrafts(served, 'faulty', two);
  await served.client.putEdits({ agent: 'faulty', revision: 2, config: { instructions: ' ', limits: { steps: 0 } } });
  const { code, stderr } = await served.run('save faulty');
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/instructions[^]*limits\.steps/) });
});

test('attach saves a version, or joins your edits where you have some', async () => {
  await agentWithDrafts(served, 'filed', two);
  const bytes = Buffer.from([0, 255, 13, 10]);
  await served.ok(['attach', 'filed', served.write('docs/prices.bin', 'old')]);
  const { version, config } = await served.json(['attach', 'filed', '2', served.write('docs/prices.bin', bytes)]);
  expect({ version, files: config.files }).toMatchObject({ version: 4, files: [{ name: 'prices.bin' }] });
  expect(Buffer.from(await served.client.downloadFile({ file: config.files[0].file }))).toEqual(bytes);

  await edit('filed', 'Edited.');
  const edits = await served.json('attach filed - --name notes.txt', { stdin: 'Notes.' });
  expect(edits.config).toMatchObject({ instructions: 'Edited.', files: [{ name: 'notes.txt' }] });
  expect(await draftOf('filed')).toMatchObject({ version: 4 });
});

test('bad input writes nothing', async () => {
  await agentWithDrafts(served, 'guarded', two);
  served.write('small.md', 'Small.');
  served.write('large.bin', Buffer.alloc(10 * 2 ** 20 + 1));
  const before = await headPosition(served);
  for (const [command, code, cause] of [
    ['attach guarded large.bin', 1, 'limit of 10 MiB'],
    ['attach guarded 1 small.md', 1, 'frozen'],
    ['attach guarded 2', 2, 'one file'],
    ['save guarded 1 small.md', 1, 'revline fork guarded --from 1'],
    ['save guarded small.md --from-version 1', 2, 'one source'],
    ['save guarded missing.md', 1, 'Cannot read missing.md'],
    ['fork guarded --from 9', 1, 'no revision 9'],
    ['diff guarded two', 2, 'whole number'],
  ] as const) {
    expect({ command, ...(await served.run(command)) }).toMatchObject({ code, stderr: expect.stringContaining(cause) });
  }
  expect(await headPosition(served)).toBe(before);
});

test('diff shows text and capabilities, between any two revisions, and edits only on request', async () => {
  await agentWithDrafts(served, 'compared', two);
  await edit('compared', 'Edited.\n');
  const { stdout, stderr } = await served.run('diff compared');
  expect(stdout).toMatch(
    /instructions\n@@.*@@\n-One\.\n\+Two\.[^]*Capability changes\n +widening +tools: Bash added\n$/,
  );
  expect(stderr).toContain('unsaved edits');
  expect(await served.ok('diff compared 2 1')).toMatch(/-Two\.\n\+One\.[^]*narrowing +tools: Bash removed/);
  expect(await served.ok('diff compared --edits')).toContain('-Two.\n+Edited.');
});

test("a diff is coloured on a terminal unless NO_COLOR is set, and the text's own escapes never act", async () => {
  await agentWithDrafts(served, 'painted', { instructions: '\x1b]0;title\x07Two.\n' });
  const { raw } = await onTerminal('diff painted', served.options()).ended;
  expect(raw).toContain('\x1b[31m-One.\x1b[39m');
  expect(raw).toContain('\x1b[32m+\\u001b]0;title\\u0007Two.\x1b[39m');
  const plain = await onTerminal('diff painted', served.options({ env: { NO_COLOR: '1' } })).ended;
  expect(plain.raw).toContain('-One.');
  expect(plain.raw).not.toContain('\x1b');
});

test('show gives an agent or a revision, also as it was', async () => {
  await agentWithDrafts(served, 'shown', two);
  const before = await headPosition(served);
  expect(await served.ok('show shown')).toMatch(
    /Mode +dry run, 1 tool unenforced\nOpen drafts +2\nRevision +1 \(active\)[^]*\nOne\.\n$/,
  );
  await served.client.activateRevision({ agent: 'shown', revision: 2, name: 'Second' });
  expect(await served.ok('show shown 2')).toMatch(
    /2 \(active\), version 2, forked from 1\nName +Second\n[^]*\nTwo\.\n$/,
  );
  expect(await served.json(`show shown --as-of ${before}`)).toMatchObject({ activeRevision: 1, openDrafts: [2] });
  expect(await served.json(`revisions shown --state draft --as-of ${before}`)).toMatchObject([{ number: 2 }]);
});
