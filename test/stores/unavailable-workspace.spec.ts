import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { ProjectionRunner } from '#libs/projection-runner/runner';
import { FaultyStore } from '../support/faulty-store.js';
import { metricsOf } from '../support/metrics.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const store = new FaultyStore();
const server = useServer({ store: store.open, logLevel: 'silent' });
const found = async (name: string) => server.clientFor((await server.admin.createWorkspace({ name })).token, name);
const create = (name: string) => acme.createAgent({ name, config: { instructions: 'Pay.' } });
let acme: Client;

beforeEach(async () => void (acme = await found('acme')));
afterEach(() => {
  store.faults = {};
  jest.restoreAllMocks();
});

async function readiness() {
  const response = await fetch(`${server.url}/readyz`);
  return { status: response.status, ...((await response.json()) as object) };
}

function holdViews() {
  const runner = ProjectionRunner.prototype as unknown as { pullTo(): Promise<void> };
  return jest.spyOn(runner, 'pullTo').mockResolvedValue();
}

async function copyLogs(from: string, to: string, restored?: string) {
  await server.stop();
  rmSync(join(server.data, to), { recursive: true, force: true });
  cpSync(join(server.data, from), join(server.data, to), { recursive: true });
  await server.start({ restored });
}

function changeLog(statement: string) {
  const log = new Database(join(server.data, 'logs/acme.sqlite'));
  log.exec(statement);
  log.close();
}

async function lose(workspace: string) {
  await server.stop();
  for (const folder of ['logs', 'checkpoints', 'views'].map((name) => join(server.data, name)).filter(existsSync)) {
    for (const file of readdirSync(folder).filter((name) => name.startsWith(workspace)))
      rmSync(join(folder, file), { recursive: true });
  }
  await server.start();
}

async function expectRefused(cause: string) {
  const problem = await refusal(acme.listAgents());
  expect(problem).toMatchObject({ status: 503, code: 'workspace-unavailable', detail: expect.stringContaining(cause) });
  expect(problem.detail).not.toContain(server.data);
  await until(async () => expect(await readiness()).toMatchObject({ status: 200, unavailableWorkspaces: 1 }));
  expect(await metricsOf(server)).toMatchObject({ 'revline_workspace_unavailable{workspace="acme"}': 1 });
}

test.each([
  ['made with another key', '"key":"', '"key":"0'],
  ['Upgrade Revline', '"format":1', '"format":99'],
  ['Upgrade Revline', 'TokenIssued', 'TokenMinted'],
  ['Upgrade Revline', '"token":"', '"tier":1,"token":"'],
])('"%s" is seen unasked, is said to callers, and ends once the log is mended', async (cause, right, wrong) => {
  await server.stop();
  changeLog(`UPDATE entries SET entry = replace(entry, '${right}', '${wrong}')`);
  await server.start();
  await until(async () => expect(await readiness()).toMatchObject({ unavailableWorkspaces: 1 }));
  await expectRefused(cause);

  changeLog(`UPDATE entries SET entry = replace(entry, '${wrong}', '${right}')`);
  await until(async () => {
    await server.clock.advance(10_000);
    expect(await readiness()).toMatchObject({ unavailableWorkspaces: 0 });
  });
  expect((await acme.listAgents()).items).toEqual([]);
});

test('a log that was set back is seen unasked, and only members hear why, until the restore is on record', async () => {
  await copyLogs('logs', 'older');
  await create('a');
  await acme.getCheckpoint();
  await copyLogs('older', 'logs');
  await until(async () => expect(await readiness()).toMatchObject({ unavailableWorkspaces: 1 }));
  await expectRefused('holds only 3');
  expect((await refusal(server.clientFor('a-guess', 'acme').listAgents())).status).toBe(401);

  await server.restart({ restored: 'The disk failed' });
  expect((await acme.listEvents({ type: 'LogRestored' })).items).toHaveLength(1);
  expect(await readiness()).toMatchObject({ unavailableWorkspaces: 0 });
});

test('a log with another history is refused when it opens', async () => {
  await copyLogs('logs', 'fork');
  await create('a');
  await copyLogs('logs', 'other');
  await server.stop();
  rmSync(join(server.data, 'journals'), { recursive: true });
  await copyLogs('fork', 'logs');
  await create('b');
  await acme.getCheckpoint();
  await copyLogs('other', 'logs');
  await expectRefused('holds other events');
});

test('a workspace that a restore undid can be made again, and its checkpoint is kept', async () => {
  await copyLogs('logs', 'older');
  await (await found('later')).getCheckpoint();
  await copyLogs('older', 'logs', 'The disk failed');
  expect((await (await found('later')).listAgents()).items).toEqual([]);
  expect(readdirSync(join(server.data, 'checkpoints')).sort()).toEqual([
    'acme',
    'default',
    expect.stringMatching(/^later\.undone-\d+$/),
  ]);
});

test('a workspace whose log and checkpoint are both lost begins again only on record', async () => {
  await lose('acme');
  await until(async () => expect(await readiness()).toMatchObject({ unavailableWorkspaces: 1 }));
  await expectRefused('is missing');

  await server.restart({ restored: 'No backup had it' });
  expect((await acme.listEvents({ type: 'LogRestored' })).items).toHaveLength(1);
});

test('a repeat finishes a creation that was cut short, but begins no log that was lost since', async () => {
  const creation = () => server.admin.createWorkspace({ name: 'later' }, { idempotencyKey: 'make-later' });
  store.onAppends(
    (real) => real(),
    () => Promise.reject(new Error('The disk is full')),
  );
  expect((await refusal(creation())).status).toBe(503);
  await server.restart();
  const later = server.clientFor((await creation()).token, 'later');
  expect((await later.listAgents()).items).toEqual([]);

  server.clock.skip(25 * 3_600_000);
  await lose('later');
  expect((await refusal(creation())).code).toBe('workspace-unavailable');
  expect((await refusal(later.listAgents())).code).toBe('workspace-unavailable');
});

test('views that catch up hold back the readiness of a node only if they are those of default', async () => {
  await server.stop();
  for (const workspace of ['default', 'acme']) rmSync(join(server.data, 'views', workspace, 'runs.sqlite'));
  const held = holdViews();
  await server.start();
  expect(await readiness()).toMatchObject({ status: 503, catchingUp: expect.arrayContaining(['runs']) });
  held.mockRestore();
  await server.admin.changePolicy({ requireTool: true });
  await until(async () => expect(await readiness()).toMatchObject({ status: 200 }));

  holdViews();
  await acme.getMe();
  expect(await readiness()).toMatchObject({ status: 200, catchingUp: [] });
});
