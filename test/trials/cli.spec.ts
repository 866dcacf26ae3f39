import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { servedForTests, spawnCli } from '../support/cli.js';
import { until } from '../support/until.js';
import { contains } from './scene.js';

const served = servedForTests();
const written = (path: string) => readFileSync(join(served.folder, path), 'utf8');

/** It misses the criterion where its claim has both words. A shell starts sooner than Node. */
const EXEC = ['--exec', 'case "$(cat)" in *Careless*urgent*|*urgent*Careless*) echo No;; *) echo Done;; esac'];

test('an editor tries a file in one command, and the reports keep a name as text', async () => {
  const agent = 'refunds';
  await served.client.createAgent({ name: agent, config: { instructions: 'Refund.', tools: ['Bash'] } });
  const REVLINE_TOKEN = (await served.ok('members add ci --role editor')).trim();
  served.write('refunds.md', 'Careless.');
  served.write('cases.csv', 'name,input,expected,Shop\n<b>@ann | [x](y)\u0001,urgent,Done\ncalm,later,Done,North\n');
  const command = 'try refunds --file refunds.md --examples cases.csv --junit out/t.xml --markdown t.md --json';

  const { code, stdout, stderr } = await served.run([...command.split(' '), ...EXEC], { env: { REVLINE_TOKEN } });
  expect(stderr).toMatch(
    /is draft 2 of refunds[^]*no such variable: Shop[^]*cannot simulate the writes of Bash[^]*Round \d: \d\/\d runs/,
  );
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'failed',
    runs: 10,
    examples: [{ result: 'broken' }, { name: 'calm', result: 'unchanged' }],
    actions: [],
    executedBy: ['ci'],
  });
  expect(written('out/t.xml')).toMatch(/tests="2" failures="1"[^]*name="&lt;b&gt;@ann \| \[x\]\(y\)\\u0001"><failure/);
  expect(written('t.md')).toContain(
    '| broken | <code>&#60;b&#62;@ann &#124; &#91;x&#93;(y)&#92;u0001</code> | now misses',
  );
  expect(await served.ok('activate refunds --preview')).toMatch(
    /failed: 2 examples against revision 1.* executed by ci/,
  );
});

test('Ctrl-C cancels the trial, and blames no revision for the programs that it stops', async () => {
  const agent = 'slow';
  await served.client.createAgent({ name: agent, config: { instructions: 'Wait.' } });
  served.write('one.jsonl', '{"input":"a"}');
  const args = ['try', agent, '1', '--examples', 'one.jsonl', '--exec', 'sleep 600', '--junit', 'slow.xml'];
  const child = spawnCli(args, served.options());
  const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  await until(async () => expect((await served.client.listTrials({ agent })).items[0]?.runs).toBe(2));
  child.kill('SIGINT');

  const [[code], stdout] = await ended;
  expect([code, stdout]).toEqual([1, expect.stringContaining('incomplete: 1 pending. It was cancelled.')]);
  expect((await served.client.listRuns({ agent, source: 'test', status: 'failed' })).items).toEqual([]);
  expect(written('slow.xml')).toContain('failures="0" errors="1"');
  const { id } = (await served.client.listTrials({ agent })).items[0]!;
  expect(await served.ok(`trials cancel ${id.slice(-8)}`)).toContain(`${id} has concluded as incomplete`);
});

test('bisect halves the history, by criteria that came after the break', async () => {
  const agent = 'history';
  await served.client.createAgent({ name: agent, config: { instructions: 'Careful 1' } });
  for (let revision = 2; revision <= 9; revision++) {
    const instructions = `${revision < 6 ? 'Careful' : 'Careless'} ${revision}`;
    const config = { instructions, criteria: revision === 9 ? contains('Done') : [] };
    await served.client.pushAgentFile({ agent, config, activate: true, description: `Reason ${revision}` });
  }
  const { id: run, lease } = await served.client.requestRun({ agent, input: 'urgent', claim: true });
  await served.client.finishRun({ run, lease: lease!, outcome: 'completed', output: 'No' });
  await served.ok(`examples add bad.yaml --run ${run.slice(-8)}`);
  expect(written('bad.yaml')).toBe(`- run: ${run}\n  input: urgent\n`);

  expect(await served.json(['bisect', agent, '--examples', 'bad.yaml', ...EXEC])).toMatchObject({
    firstBad: 6,
    revision: { description: 'Reason 6', savedBy: ['admin'] },
    diff: [{ before: 'Careful 5', after: 'Careless 6' }],
    trials: [9, 5, 7, 6].map((revision) => ({ revision })),
  });
});
