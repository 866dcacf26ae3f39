import { setTimeout } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { servedForTests } from '../support/cli.js';
import { agentWithDrafts, colleague, headPosition } from '../support/cli-scene.js';

const served = servedForTests();

async function claim(agent: string) {
  for (;;) {
    const run = await served.client.claimRun({ agents: [agent] });
    if (run) return { run: run.id, lease: run.lease };
    await setTimeout(20);
  }
}

describe('input', () => {
  beforeAll(async () => {
    await agentWithDrafts(served, 'fed');
    served.write('order.json', '\ufeff{"order": 7}\r\n');
    served.write('mail.txt', '[urgent] Hello');
    served.write('broken.json', '{"order": ');
  });

  test.each([
    [['--input', '42 is text'], '42 is text'],
    [['--input', '{"order": 7}'], { order: 7 }],
    [['--text', '[urgent] Hello'], '[urgent] Hello'],
    [['--input-file', 'order.json'], { order: 7 }],
    [['--input-file', 'mail.txt'], '[urgent] Hello'],
    [['--input-file', '-'], ['piped']],
  ])('%j', async (args, input) => {
    expect((await served.json(['run', 'fed', ...args], { stdin: '["piped"]' })).input).toEqual(input);
  });

  test.each([
    [['--input', '{order: 7}'], 2, '--text'],
    [['--input', '{"order": 9007199254740993}'], 2, 'put it in quotes'],
    [['--input', 'a', '--replay', 'b'], 2, 'cannot be used with'],
    [['--input-file', 'broken.json'], 1, 'not valid JSON'],
  ])('%j is refused', async (args, code, cause) => {
    expect(await served.run(['run', 'fed', ...args])).toMatchObject({ code, stderr: expect.stringContaining(cause) });
  });
});

test.each([
  ['completed', 0],
  ['failed', 1],
] as const)('--wait prints the output of a %s run, and exits %i', async (outcome, code) => {
  await agentWithDrafts(served, outcome);
  const waiting = served.run(['run', outcome, '--wait']);
  await served.client.finishRun({ ...(await claim(outcome)), outcome, output: 'First\nSecond' });
  expect(await waiting).toEqual({
    code,
    stdout: 'First\nSecond\n',
    stderr: expect.stringContaining(`Status: ${outcome}`),
  });
});

test('a test replays an input on the saved draft, and says that edits are no part of it', async () => {
  await agentWithDrafts(served, 'tested', { instructions: 'Two.' });
  await served.client.putEdits({ agent: 'tested', revision: 2, config: { instructions: 'Unsaved.' } });
  const { id } = await served.client.requestRun({ agent: 'tested', input: 'Again' });
  const { stdout, stderr } = await served.run(`test tested --replay ${id} --json`);
  expect(JSON.parse(stdout)).toMatchObject({ source: 'test', revision: 2, version: 2, input: 'Again', replayOf: id });
  expect(stderr).toContain('unsaved edits');
  expect(await served.run('test tested --writes real')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/dry run/),
  });
});

test('runs are listed, shown with their transcript, and interrupted', async () => {
  await agentWithDrafts(served, 'busy');
  for (const input of ['a', 'b', 'c']) await served.client.requestRun({ agent: 'busy', input });
  const held = await claim('busy');
  await served.client.recordSteps({ ...held, steps: [{ role: 'assistant', content: 'Hi\x1b[2J\nthere' }, [1], null] });

  expect(await served.ok('runs busy --status running')).toMatch(
    new RegExp(`^RUN .*\n${held.run} +busy +1 +running .*\n$`),
  );
  const latest = await served.run('runs list --agent busy -n 2 --json');
  expect(JSON.parse(latest.stdout)).toMatchObject([{ input: 'b' }, { input: 'c' }]);
  expect(latest.stderr).toContain('--limit');
  expect(await served.ok(`runs show ${held.run}`)).toContain(
    'Input\n  a\n\nTranscript\n  assistant\n    Hi\\u001b[2J\n    there\n  [\n    1\n  ]\n',
  );
  expect(await served.json(`runs interrupt ${held.run}`)).toMatchObject({ status: 'interrupted' });
  expect(await served.run('runs show nothing')).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing') });
});

test('the log is filtered, and its JSON is what the API gives', async () => {
  const start = await headPosition(served);
  await agentWithDrafts(served, 'logged');
  const { client } = await colleague(served, 'ops-1', 'operator');
  await client.pauseAgent({ agent: 'logged' });
  await client.changeSettings({ agent: 'logged', concurrency: 2 });
  const types = async (filters: string) =>
    (await served.json(`log ${filters}`)).map(({ entry }: { entry: { type: string } }) => entry.type);

  expect(await served.json('log')).toEqual((await served.client.listEvents({ limit: 1000 })).items);
  expect(await served.ok('log logged -n 2')).toMatch(
    /^ +\d+ +\S+Z +ops-1 +AgentPaused +logged\n.* SettingsChanged +logged: concurrency to 2\n$/,
  );
  expect(await types('--actor ops-1 --since 1h')).toEqual(['AgentPaused', 'SettingsChanged']);
  expect(await types('--subject member/ops-1 --type memberadded')).toEqual(['MemberAdded']);
  expect(await types(`--after ${start} --before ${start + 2}`)).toEqual(['AgentCreated']);
  expect(await types('--until 2020-01-01')).toEqual([]);
  expect(await served.run('log --type Activated')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('RevisionActivated'),
  });
});

test.each(['log', 'runs'])('%s does not answer a mistyped agent with an empty list', async (command) => {
  expect(await served.run([command, 'nobody'])).toMatchObject({ code: 1, stderr: expect.stringContaining('no agent') });
});
