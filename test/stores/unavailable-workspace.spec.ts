import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { beforeEach, expect, test } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { metricsOf } from '../support/metrics.js';
import { ON_SQLITE, refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const server = useServer({ ...ON_SQLITE, logLevel: 'silent' });
const found = async (name: string) => server.clientFor((await server.admin.createWorkspace({ name })).token, name);
const create = (name: string) => acme.createAgent({ name, config: { instructions: 'Pay.' } });
let acme: Client;

beforeEach(async () => void (acme = await found('acme')));

async function readiness() {
  const response = await fetch(`${server.url}/readyz`);
  return { status: response.status, ...((await response.json()) as object) };
}

async function copyLogs(from: string, to: string) {
  await server.stop();
  rmSync(join(server.data, to), { recursive: true, force: true });
  cpSync(join(server.data, from), join(server.data, to), { recursive: true });
  await server.start();
}

function changeLog(statement: string) {
  const log = new Database(join(server.data, 'logs/acme.sqlite'));
  log.exec(statement);
  log.close();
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
  await copyLogs('fork', 'logs');
  await create('b');
  await acme.getCheckpoint();
  await copyLogs('other', 'logs');
  await expectRefused('holds other events');
});

test('a workspace that a restore undid can be made again, and its checkpoint is kept', async () => {
  await copyLogs('logs', 'older');
  await (await found('later')).getCheckpoint();
  await copyLogs('older', 'logs');
  await server.restart({ restored: 'The disk failed' });
  expect((await (await found('later')).listAgents()).items).toEqual([]);
  expect(readdirSync(join(server.data, 'checkpoints')).sort()).toEqual([
    'acme',
    'default',
    expect.stringMatching(/^later\.undone-\d+$/),
  ]);
});
