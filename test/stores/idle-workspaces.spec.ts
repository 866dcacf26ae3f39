import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { beforeEach, expect, test } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { metricsOf } from '../support/metrics.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const MINUTE = 60_000;
const agent = 'invoices';
const server = useServer();
let acme: Client;

beforeEach(async () => {
  acme = server.clientFor((await server.admin.createWorkspace({ name: 'acme' })).token, 'acme');
  await acme.createAgent({ name: agent, config: { instructions: 'Pay what is due.' } });
});

const isOpen = async () => (await metricsOf(server)).revline_open_workspaces === 2;

async function leaveIdle() {
  await server.clock.advance(6 * MINUTE);
  expect(await isOpen()).toBe(false);
}

/** Time passes in small steps until a condition holds, and no request goes to the workspace meanwhile. */
const byItself = (condition: () => Promise<unknown>, step: number) =>
  until(async () => {
    await server.clock.advance(step);
    expect(await condition()).toBe(true);
  });

test('an idle workspace closes, and a request opens it again as it was', async () => {
  await server.clock.advance(4 * MINUTE);
  expect(await isOpen()).toBe(true);
  await leaveIdle();
  const answers = await Promise.all([acme.requestRun({ agent }), acme.getActiveRevision({ agent })]);
  expect(answers).toMatchObject([{ status: 'queued' }, { number: 1 }]);
});

test('a wrong token neither opens a workspace, nor keeps it open, nor makes one', async () => {
  const guess = (workspace: string) => refusal(server.clientFor('a-guess', workspace).listAgents());
  const files = () => readdirSync(join(server.data, 'views')).sort();
  await server.clock.advance(4 * MINUTE);
  await guess('acme');
  await server.clock.advance(2 * MINUTE);
  expect(await isOpen()).toBe(false);
  expect(await guess('acme')).toEqual(await guess('absent'));
  expect(await isOpen()).toBe(false);
  expect(files()).toEqual(['acme', 'default']);
});

test.each([
  ['it was closed', leaveIdle],
  ['a restart', () => server.restart()],
  [
    'a restart without its views',
    async () => {
      await server.stop();
      rmSync(join(server.data, 'views'), { recursive: true });
      await server.start();
    },
  ],
])('a tick fires on time after %s', async (_, close) => {
  const { nextTick } = await acme.createSchedule({ agent, cron: '0 12 * * *' });
  await close();
  await server.clock.advance(Date.parse(nextTick!) - server.clock.now() - 4000);
  await byItself(isOpen, 10);
  await server.clock.advance(Date.parse(nextTick!) - server.clock.now());
  await byItself(async () => (await metricsOf(server))['revline_waiting_runs{workspace="acme"}'] === 1, 0);
  expect((await acme.listRuns()).items).toMatchObject([{ source: 'schedule', requestedAt: nextTick }]);
});

test('a lease keeps its workspace open until it has lapsed, also after a restart', async () => {
  const { id: run } = await acme.requestRun({ agent, claim: true, leaseSeconds: 3600 });
  await server.restart();
  await byItself(isOpen, 10);
  await server.clock.advance(30 * MINUTE);
  expect(await isOpen()).toBe(true);
  await server.clock.advance(90 * MINUTE);
  await byItself(async () => !(await isOpen()), 1000);
  expect(await acme.getRun({ run })).toMatchObject({ status: 'failed', reason: 'worker-lost' });
});

test.each([undefined, 'whsec_dGhlIHNlbmRlcidz'])(
  'only a well signed delivery opens a closed workspace (own secret: %s)',
  async (own) => {
    const { id: trigger, secret = own } = await acme.createTrigger({ agent, kind: 'webhook', secret: own });
    await leaveIdle();
    const deliver = (signed: string) =>
      acme.deliverWebhook({
        trigger,
        content: Buffer.from('{}'),
        'webhook-id': 'first',
        'webhook-timestamp': String(server.clock.now() / 1000),
        'webhook-signature': new Webhook(secret!).sign('first', new Date(server.clock.now()), signed),
      });
    expect((await refusal(deliver('[]'))).status).toBe(401);
    expect(await isOpen()).toBe(false);
    expect(await acme.getRun(await deliver('{}'))).toMatchObject({ source: 'webhook' });
  },
);

test('a live stream keeps its workspace open', async () => {
  const reader = new AbortController();
  await acme.streamEvents({}, { signal: reader.signal });
  await server.clock.advance(10 * MINUTE);
  expect(await isOpen()).toBe(true);
  reader.abort();
  await byItself(async () => !(await isOpen()), 1000);
});
