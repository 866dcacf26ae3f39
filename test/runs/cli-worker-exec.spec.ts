import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { servedForTests, spawnCli } from '../support/cli.js';
import { eventually } from '../support/gateway.js';

const served = servedForTests();
let token: string;
let agent: string;
let agents = 0;
let worker: ReturnType<typeof spawnCli> | undefined;
let complaints: string;

beforeAll(async () => {
  ({ token } = await served.client.addMember({ name: 'worker-1', role: 'worker' }));
});
beforeEach(async () => {
  agent = `agent-${++agents}`;
  await served.client.createAgent({ name: agent, config: { instructions: 'Help.' } });
});
afterEach(() => void worker?.kill('SIGKILL'));

function startWorker(line: string, args: string[] = [], env = {}) {
  const options = served.options({ env: { REVLINE_TOKEN: token, ...env } });
  worker = spawnCli(['worker', '--agent', agent, '--exec', line, ...args], options);
  complaints = '';
  worker.stderr.on('data', (chunk) => (complaints += chunk));
  return worker;
}

const request = async (input?: unknown) => (await served.client.requestRun({ agent, input })).id;
const ended = (run: string) =>
  eventually(async () => {
    const now = await served.client.getRun({ run });
    return now.finishedAt === null ? undefined : now;
  });
const inFolder = (name: string) => join(served.folder, name);
/** A program that says when it has begun, and ends once the test lets it. */
const waiting = () => `echo $$ > ${agent}.pid; until [ -e ${agent}.go ]; do sleep 0.05; done; echo done`;
const begun = () =>
  eventually(() => existsSync(inFolder(`${agent}.pid`)) && Number(readFileSync(inFolder(`${agent}.pid`), 'utf8')));

function hasEnded(pid: number) {
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
}

test('the program gets the claim on standard input, where no shell reads it, and none of the secrets', async () => {
  const config = served.write('revline.yaml', 'connectors: { crm: { command: crm, secretEnv: [CRM_TOKEN] } }');
  const secrets = {
    REVLINE_KEY: 'a-SECRET',
    REVLINE_STORE: 'b-SECRET',
    CRM_TOKEN: 'c-SECRET',
    COPY: `Bearer ${token}`,
  };
  startWorker('cat; env', ['--config', config], { ...secrets, OWN: 'kept' });
  const input = '$(touch ran); `touch ran`';
  const { status, output } = await ended(await request(input));
  const [claim, ...environment] = String(output).split('\n');
  expect(status).toBe('completed');
  expect(JSON.parse(claim)).toMatchObject({ input, config: { instructions: 'Help.' }, gateway: { token: /^rvg_/ } });
  expect(environment).toContain('OWN=kept');
  expect(output).not.toMatch(new RegExp(`-SECRET|${token}`));
  expect(existsSync(inFolder('ran'))).toBe(false);
});

test.each([
  ['echo half; exit 3', 'failed', 'half\n'],
  ['exit 3', 'failed', 'The program printed nothing, and ended with exit code 3.'],
  ['yes', 'failed', 'The output is larger than the limit of 512 KiB.'],
  ['echo 9007199254740993', 'completed', '9007199254740993\n'],
  ['sleep 600 & echo left', 'completed', 'left\n'],
])('`%s` has %s', async (line, status, output) => {
  startWorker(line);
  expect(await ended(await request('x'.repeat(200_000)))).toMatchObject({ status, output });
});

test('an interrupted run ends its program', async () => {
  startWorker(waiting(), ['--lease', '4']);
  const run = await request();
  const pid = await begun();
  await served.client.interruptRun({ run });
  await eventually(() => hasEnded(pid));
  expect(worker?.exitCode).toBeNull();
});

test('on SIGTERM it finishes its run, takes no other, and exits 0', async () => {
  const exited = once(startWorker(waiting()), 'exit');
  const run = await request();
  await begun();
  worker?.kill('SIGTERM');
  await eventually(() => complaints.includes('Waiting for 1 run to end'));
  const next = await request();
  served.write(`${agent}.go`, '');
  expect(await exited).toEqual([0, null]);
  expect(await served.client.getRun({ run })).toMatchObject({ status: 'completed', output: 'done\n' });
  expect(await served.client.getRun({ run: next })).toMatchObject({ status: 'queued' });
});

test('a second SIGTERM fails the run', async () => {
  const exited = once(startWorker(waiting()), 'exit');
  const run = await request();
  const pid = await begun();
  worker?.kill('SIGTERM');
  await eventually(() => complaints.includes('Waiting for 1 run to end'));
  worker?.kill('SIGTERM');
  expect(await exited).toEqual([1, null]);
  expect(await served.client.getRun({ run })).toMatchObject({ status: 'failed' });
  expect(hasEnded(pid)).toBe(true);
});

test('it reports a run that ended while the server was down, and goes on claiming', async () => {
  startWorker(waiting());
  const run = await request();
  await begun();
  await served.stop('SIGKILL');
  served.write(`${agent}.go`, '');
  await served.start(['--port', new URL(served.url).port]);
  expect(await ended(run)).toMatchObject({ status: 'completed' });
  expect(await ended(await request())).toMatchObject({ status: 'completed' });
});

test('with nothing to run with, or a token that may not claim, it says so and exits', async () => {
  expect(await served.run('worker')).toMatchObject({ code: 2, stderr: expect.stringContaining('--exec') });
  const { token: REVLINE_TOKEN } = await served.client.addMember({ name: 'editor-1', role: 'editor' });
  const refused = await served.run('worker --exec true', { env: { REVLINE_TOKEN } });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('may not claim runs') });
});

test('with --source it leaves the runs of other sources waiting', async () => {
  const production = await request();
  const { id } = await served.client.requestTestRun({ agent, revision: 1 });
  startWorker('echo done', ['--source', 'test', '--source', 'webhook']);
  expect((await ended(id)).status).toBe('completed');
  expect((await served.client.getRun({ run: production })).status).toBe('queued');
});
