import { describe, expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { activeNumber, agentWithDrafts } from '../support/cli-scene.js';
import { onTerminal } from '../support/terminal.js';

const served = servedForTests();
const [two, three] = [{ instructions: 'Two.\n' }, { instructions: 'Three.\n' }];

describe('activate', () => {
  test('shows the preview, and off a terminal goes ahead', async () => {
    await agentWithDrafts(served, 'plain', two);
    await served.client.requestRun({ agent: 'plain' });
    expect(await served.ok('activate plain --preview')).toMatch(/\+Two\.[^]*1 waiting run will start on revision 2/);
    expect(await activeNumber(served, 'plain')).toBe(1);
    expect(await served.ok('activate plain --name Second')).toMatch(/\+Two\.[^]*Revision 2 of plain is active/);
    expect(await served.client.getActiveRevision({ agent: 'plain' })).toMatchObject({ number: 2, name: 'Second' });
    expect(await served.ok('activate plain 2')).toContain('already active');
    expect(await served.json('activate plain 1')).toMatchObject({ number: 1, state: 'active' });
  });

  test('on a terminal it asks, and only a yes or --yes activates', async () => {
    await agentWithDrafts(served, 'asked', two);
    for (const [keys, code, active] of [
      ['\n', 1, 1],
      ['\x04', 1, 1],
      ['y\n', 0, 2],
    ] as const) {
      const terminal = onTerminal('activate asked', served.options());
      await terminal.shows('+Two.');
      await terminal.answer('Activate revision 2? [y/N]', keys);
      expect([(await terminal.ended).code, await activeNumber(served, 'asked')]).toEqual([code, active]);
    }
    expect(await onTerminal('activate asked 1 --yes', served.options()).ended).toMatchObject({ code: 0 });
    expect(await activeNumber(served, 'asked')).toBe(1);
  });

  test('an outdated draft is refused, with the change that it would undo, until --replaces names it', async () => {
    await agentWithDrafts(served, 'outdated', two, three);
    await served.client.activateRevision({ agent: 'outdated', revision: 3 });
    const { code, stdout, stderr } = await served.run('activate outdated --yes --json');
    expect({ code, problem: JSON.parse(stdout) }).toMatchObject({ code: 1, problem: { code: 'draft-outdated' } });
    expect(stderr).toMatch(/-One\.\n\+Three\.[^]*add --replaces 3/);
    expect(await served.ok('activate outdated --preview')).toMatch(/\+Two\.[^]*outdated[^]*--replaces 3/);
    expect(await served.run('activate outdated --replaces 1')).toMatchObject({ code: 1 });
    expect(await served.json('activate outdated --replaces 3')).toMatchObject({ number: 2, state: 'active' });
  });
});

describe.each([
  ['activate', 'Activate revision 2?'],
  ['promote', 'Promote'],
])('while %s waits for its answer', (command, question) => {
  async function refusedAfter(agent: string, meanwhile: () => Promise<unknown>) {
    await agentWithDrafts(served, agent, two, three);
    const terminal = onTerminal(`${command} ${agent} 2`, served.options());
    await terminal.shows(question);
    await meanwhile();
    terminal.type('y\n');
    expect(await terminal.ended).toMatchObject({ code: 1 });
    return served.client.getAgent({ agent });
  }

  test('another activation is not undone', async () => {
    const agent = `${command}-raced`;
    const after = await refusedAfter(agent, () => served.client.activateRevision({ agent, revision: 3 }));
    expect(after).toMatchObject({ activeRevision: 3, mode: 'dry-run' });
  });

  test('a save of the draft is not activated unseen', async () => {
    const agent = `${command}-swapped`;
    const save = { agent, revision: 2, config: { instructions: 'Unseen.' }, ifMatch: '2' };
    const after = await refusedAfter(agent, () => served.client.saveRevision(save));
    expect(after).toMatchObject({ activeRevision: 1, mode: 'dry-run' });
  });
});

describe('rollback', () => {
  test("shows each revision's figures, and `attention` what waits", async () => {
    const [agent, { client }] = ['rated', served];
    await agentWithDrafts(served, agent, two);
    const { id: run, lease } = await client.requestRun({ agent, claim: true });
    await client.finishRun({ run, lease: lease!, outcome: 'failed' });
    await client.activateRevision({ agent, revision: 2 });
    expect(await served.ok('rollback rated')).toMatch(/2 +active +- +-[^]*> 1 +known-good +- +1\/1 100%/);
    const { id } = await client.proposeForAgent({ agent, instruction: 'More.', config: three });
    expect(await served.ok('attention')).toMatch(new RegExp(`rated +proposal[^]*revline revise --proposal ${id}`));
  });

  async function onThird(agent: string) {
    await agentWithDrafts(served, agent);
    for (const config of [two, three]) await served.client.forkRevision({ agent, config, activate: true });
  }

  test('goes to the last known-good revision, or to the one named', async () => {
    await onThird('back');
    expect(await served.ok('rollback back')).toMatch(/-Three\.\n\+Two\.[^]*Revision 2 of back is active/);
    expect(await served.run('rollback back --replaces 3')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not 3'),
    });
    expect(await served.json('rollback back --to 1')).toMatchObject({ number: 1 });
    expect(await served.run('rollback back')).toMatchObject({ code: 1, stderr: expect.stringContaining('--to N') });
    await served.client.forkRevision({ agent: 'back' });
    expect(await served.run('rollback back --to 4')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('draft'),
    });
  });

  test('two people who react to one incident go back one step', async () => {
    await onThird('incident');
    const terminal = onTerminal('rollback incident', served.options());
    await terminal.shows('Roll back to revision 2?');
    await served.client.rollBack({ agent: 'incident' });
    terminal.type('y\n');
    expect(await terminal.ended).toMatchObject({
      code: 1,
      screen: expect.stringContaining('admin rolled back from revision 3 to 2'),
    });
    expect(await activeNumber(served, 'incident')).toBe(2);
  });

  test('a second one says who made the first, and goes on only when it is asked to', async () => {
    await onThird('again');
    await served.ok('rollback again');
    expect(await served.run('rollback again --yes')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('admin already rolled back'),
      stderr: expect.stringMatching(/admin rolled back from revision 3 to 2[^]*--replaces 2/),
    });
    expect(await served.json('rollback again --replaces 2')).toMatchObject({ number: 1 });
    expect((await served.run('rollback again')).stderr).toContain('admin rolled back from revision 2 to 1');
  });
});

describe('wiring', () => {
  test('promote, dry-run, pause and resume', async () => {
    await agentWithDrafts(served, 'wired');
    expect(await served.ok('promote wired')).toContain('wired is live, on revision 1.');
    expect(await served.ok('pause wired')).toContain('(live, paused)');
    expect(await served.run('run wired')).toMatchObject({ code: 1, stderr: expect.stringContaining('revline resume') });
    expect(await served.json('resume wired')).toMatchObject({ paused: false });
    expect(await served.json('dry-run wired')).toMatchObject({ mode: 'dry-run' });
  });

  test('promoting a draft shows, saves and activates your edits', async () => {
    await agentWithDrafts(served, 'edited', two);
    await served.client.putEdits({ agent: 'edited', revision: 2, config: three });
    expect(await served.ok('promote edited 2')).toMatch(/\+Two\.[^]*Your edits[^]*\+Three\.[^]*live, on revision 2/);
    expect(await served.client.getActiveRevision({ agent: 'edited' })).toMatchObject({ config: three });
  });

  test('settings are read and changed as key=value', async () => {
    await agentWithDrafts(served, 'tuned');
    expect(await served.ok('settings tuned concurrency=3')).toMatch(/\nconcurrency +3 +The most/);
    for (const wrong of ['concurrency=0', 'concurrency=many', 'concurrency', 'agent=other']) {
      expect(await served.run(['settings', 'tuned', wrong])).toMatchObject({ code: 2 });
    }
    expect(await served.json('settings tuned')).toMatchObject({ concurrency: 3 });
    expect(await served.json('settings tuned concurrency=null')).toMatchObject({ concurrency: null });
  });
});
