import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { phasesIn } from '#libs/wording/rollouts';
import { runCli, spawnCli } from '../support/cli.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const server = useServer();
const agent = 'support';
const options = () => ({ env: { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN } });
const revline = (line: string, stdin?: string) => runCli(line.split(' '), { ...options(), stdin });

async function anAgentWithADraft() {
  await server.admin.createAgent({ name: agent, config: { instructions: 'One.' } });
  await server.admin.forkRevision({ agent, config: { instructions: 'Two.' }, activate: true });
  await server.admin.forkRevision({ agent, config: { instructions: 'Three.' } });
}

test('phases are read as they are typed', () => {
  expect(phasesIn('0.5%:50, 25:150:30m,40:90m,50')).toEqual([
    { percent: 0.5, runs: 50 },
    { percent: 25, runs: 150, minutes: 30 },
    { percent: 40, minutes: 90 },
    { percent: 50 },
  ]);
  expect(['', '10,', '10:2h', '10;50', '-5'].map(phasesIn)).toEqual(Array(5).fill(undefined));
});

test('a rollback stops a watched rollout, which exits 1, and a second rollback withdraws nothing', async () => {
  await anAgentWithADraft();
  expect((await revline(`rollout ${agent} --phases 20,50`)).stdout).toContain('Revision 3 of support gets 20% of runs');
  await server.admin.forkRevision({ agent, config: { instructions: 'A draft that the watch leaves alone.' } });
  const watch = spawnCli(['rollout', agent, '--watch'], options());
  const closed = once(watch, 'close');
  let watched = '';
  watch.stdout.setEncoding('utf8').on('data', (chunk) => (watched += chunk));
  await until(() => expect(watched).toContain('running in phase 1 of 2, at 20%'));

  expect((await revline(`rollback ${agent} -m Wrong`)).stdout).toContain('Revision 2 of support stays active.');
  const second = await revline(`rollback ${agent} --replaces 2`);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(/stopped the rollout[^]*too, add --to N/) });
  expect(await closed).toEqual([1, null]);
  expect(watched).toMatch(/revision 3 against 2, stopped[^]*Reason +Wrong/);
  expect(await server.admin.getAgent({ agent })).toMatchObject({ activeRevision: 2, candidateRevision: null });
});

test('a stop says what the candidate leaves to look at', async () => {
  await anAgentWithADraft();
  await server.admin.startRollout({ agent, revision: 3 });
  const at = new Date(server.clock.now()).toISOString();
  const run = { id: randomUUID(), agent, revision: 3, user: 'ann', startedAt: at, endedAt: at };
  await server.admin.reportRuns({ runs: [{ ...run, outcome: 'completed' }] });
  expect((await revline(`rollout ${agent} --stop`)).stdout).toMatch(
    /Revision 3 had 1 run for 1 user[^]*recall support 3/,
  );
});

test('a push starts one, and a person advances and completes it', async () => {
  await anAgentWithADraft();
  const pushed = await revline(`push - --name ${agent} --phases 20,50:10`, 'Four.\n');
  expect(pushed.stdout).toContain('Revision 4 of support gets 20% of runs');
  const { position } = await server.admin.getRelease({ agent });

  expect((await revline(`rollout ${agent} --advance`)).stdout).toContain('running in phase 2 of 2, at 50%');
  expect(await revline(`rollout ${agent} --complete --watch`)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('which activated revision 4'),
  });
  expect((await revline(`rollout ${agent} --as-of ${position}`)).stdout).toContain('running in phase 1 of 2');
});
