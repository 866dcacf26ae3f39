import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, jest, test } from '@jest/globals';
import { backUp } from '../../apps/server/maintenance/backup.js';
import { runCli } from '../support/cli.js';
import { useCrm } from '../support/crm.js';
import { everyByteUnder } from '../support/files.js';
import { ADMIN_TOKEN, ON_SQLITE, refusal, useServer } from '../support/server.js';
import { delivery } from '../support/webhook.js';

const crm = useCrm({ memberCredential: { env: 'CRM_TOKEN' } });
const server = useServer({ ...ON_SQLITE, logLevel: 'silent' });
const agent = 'invoices';
const text = 'sk-live-4711-hunter2';
const reason = 'A pasted key';
const clean = { instructions: 'Pay.' };
const path = (file: string) => join(server.data, file);
const status = async (call: Promise<unknown>) => (await refusal(call)).status;
const backup = (name = 'backup') => backUp(server.data, path(name), { withKey: false });
const clientIn = (file: string, workspace?: string) =>
  server.clientFor(readFileSync(path(file), 'utf8').trim(), workspace);

async function restore(name: string | null = 'backup', ...alsoLost: string[]) {
  await server.stop();
  for (const folder of ['logs', ...alsoLost]) rmSync(path(folder), { recursive: true });
  if (name) cpSync(path(`${name}/logs`), path('logs'), { recursive: true });
  await server.start({ restored: 'The disk failed' });
}

async function revokeFirstToken(admin = server.admin, workspace?: string) {
  const [{ id }] = (await admin.listTokens({ member: 'admin' })).items;
  const next = server.clientFor((await admin.issueToken({ member: 'admin' })).token, workspace);
  await next.revokeToken({ member: 'admin', id });
  return next;
}

beforeEach(async () => void (await server.admin.createAgent({ name: agent, config: clean })));

test('whatever was taken away since the backup is taken away again, each time, and nothing is granted', async () => {
  const { admin } = server;
  await server.restart({ config: crm.config });
  const [revoked, removed, lowered, narrowed] = await Promise.all(
    ['revoked', 'removed', 'lowered', 'narrowed'].map((name) => server.member(name, 'operator')),
  );
  const raised = await server.member('raised', 'editor');
  const hooks = await Promise.all([1, 2].map(() => admin.createTrigger({ agent, kind: 'webhook' })));
  for (const member of ['admin', 'raised'])
    await admin.setCredential({ member, connector: 'crm', secret: 'old-secret' });
  const { number: revision } = await admin.forkRevision({ agent, config: { instructions: text } });
  await backup();

  await admin.eraseContent({ text, reason });
  await admin.revokeToken({ member: 'revoked', id: (await admin.listTokens({ member: 'revoked' })).items[0].id });
  await admin.removeMember({ member: 'removed' });
  await admin.changeMember({ member: 'lowered', role: 'editor' });
  await admin.changeMember({ member: 'narrowed', agents: [agent] });
  await admin.changeMember({ member: 'raised', role: 'admin' });
  await admin.rotateSecret({ agent, trigger: hooks[0].id, graceSeconds: 600 });
  await admin.removeTrigger({ agent, trigger: hooks[1].id });
  await admin.setCredential({ member: 'admin', connector: 'crm', secret: 'new-secret' });
  await admin.removeCredential({ member: 'raised', connector: 'crm' });
  expect(everyByteUnder(path('journals'))).not.toMatch(/hunter2|A pasted key|-secret/);

  for (let time = 0; time < 2; time++) {
    await restore();
    expect((await admin.getRevision({ agent, revision })).config).toBeNull();
    expect(everyByteUnder(path('logs')).includes(text)).toBe(false);
    expect([await status(revoked.getMe()), await status(removed.getMe())]).toEqual([401, 401]);
    expect(await Promise.all([lowered, narrowed, raised].map((member) => member.getMe()))).toMatchObject([
      { role: 'editor' },
      { role: 'operator', agents: [agent] },
      { role: 'editor' },
    ]);
    for (const hook of hooks)
      expect(await status(admin.deliverWebhook(delivery(hook, 'msg_1', '{}', server.clock.now())))).toBe(401);
    expect(await server.events({ type: 'CredentialRemoved' })).toHaveLength(2);
    expect(await server.events({ type: 'LogRestored' })).toMatchObject([{ entry: { data: { journal: 'applied' } } }]);
  }

  await admin.changeMember({ member: 'lowered', role: 'operator' });
  const hook = await admin.rotateSecret({ agent, trigger: hooks[0].id });
  await backup('newer');
  await restore('newer');
  expect((await lowered.getMe()).role).toBe('operator');
  await admin.deliverWebhook(delivery(hook, 'msg_1', '{}', server.clock.now()));
});

test('what was closed since the backup is closed again, until a member opens it', async () => {
  const { admin } = server;
  await server.member('lender', 'operator');
  const open = { assistantAccess: true, recordFixtures: true };
  await admin.changeSettings({ agent, ...open });
  await admin.setRunAs({ agent, member: 'lender' });
  await admin.promoteAgent({ agent });
  const { id: trigger } = await admin.createTrigger({ agent, kind: 'webhook' });
  await admin.changePolicy({ requireTool: true });
  await backup();

  await admin.changeSettings({ agent, assistantAccess: false, recordFixtures: false });
  await admin.changeSettings({ agent, concurrency: 3 });
  await admin.setRunAs({ agent, member: null });
  await admin.returnToDryRun({ agent });
  await admin.disableTrigger({ agent, trigger });
  await admin.changePolicy({ requireReview: true, requireTool: false });
  await admin.createAgent({ name: 'later', config: clean });
  await admin.changeSettings({ agent: 'later', ...open });

  for (let time = 0; time < 2; time++) {
    await restore();
    const settings = { assistantAccess: false, recordFixtures: false, concurrency: null };
    expect(await admin.getAgent({ agent })).toMatchObject({ mode: 'dry-run', runAs: null, settings });
    expect((await admin.getTrigger({ agent, trigger })).enabled).toBe(false);
    expect(await admin.getPolicy()).toEqual({
      requireReview: true,
      requireTool: true,
      requireSignedInReview: false,
      requireTrial: false,
      retainRunContentDays: null,
    });
  }

  await admin.changeSettings({ agent, assistantAccess: true });
  await backup('newer');
  await restore('newer');
  expect((await admin.getAgent({ agent })).settings).toMatchObject({ assistantAccess: true, recordFixtures: false });
});

test('what uses erased text in the restored state is stopped, the log verifies, and work can go on', async () => {
  const { admin } = server;
  await admin.forkRevision({ agent, config: { instructions: text }, activate: true });
  const { id: run } = await admin.requestRun({ agent, claim: true });
  const { id: schedule } = await admin.createSchedule({ agent, cron: '0 0 1 1 *', input: text });
  await backup();
  await admin.rollBack({ agent });
  await admin.interruptRun({ run });
  await admin.removeSchedule({ agent, schedule });
  await admin.eraseContent({ text, reason });

  await restore();
  expect(everyByteUnder(path('logs')).includes(text)).toBe(false);
  expect(await admin.getAgent({ agent })).toMatchObject({ paused: true });
  expect(await admin.getRun({ run })).toMatchObject({ status: 'interrupted' });
  expect(await admin.getSchedule({ agent, schedule })).toMatchObject({ enabled: false });
  expect((await refusal(admin.resumeAgent({ agent }))).code).toBe('content-erased');
  expect((await refusal(admin.createStagingCopy({ agent, name: 'copy' }))).code).toBe('content-erased');
  await admin.eraseContent({ text: 'The disk failed', reason });

  await admin.forkRevision({ agent, config: clean, activate: true });
  await admin.resumeAgent({ agent });
  const env = { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN };
  await runCli(['export', '--out', path('export')], { env });
  expect(await runCli(['verify', path('export'), '--key', await admin.getVerifierKey()])).toMatchObject({ code: 0 });
});

test('a revoked first token comes back neither with a backup nor with a lost log, and a new one is made', async () => {
  const acme = server.clientFor((await server.admin.createWorkspace({ name: 'acme' })).token, 'acme');
  await backup();
  await revokeFirstToken(acme, 'acme');
  await revokeFirstToken();
  for (const lost of [[], ['backup/logs/acme.sqlite']]) {
    lost.forEach((file) => rmSync(path(file)));
    await restore();
    expect([await status(server.admin.getMe()), await status(acme.getMe())]).toEqual([401, 401]);
    expect((await clientIn('admin-token-acme', 'acme').getMe()).role).toBe('admin');
  }
  await restore(null);
  expect(await status(server.admin.getMe())).toBe(401);
  expect((await clientIn('admin-token').getMe()).role).toBe('admin');
});

test('a workspace that too old a backup undid keeps its journal for a newer one', async () => {
  await backup('older');
  const acme = server.clientFor((await server.admin.createWorkspace({ name: 'acme' })).token, 'acme');
  const { token } = await acme.addMember({ name: 'second', role: 'admin' });
  await backup();
  await acme.removeMember({ member: 'admin' }).then(() => restore('older'));
  await restore();
  expect(await status(acme.getMe())).toBe(401);
  await server.clientFor(token, 'acme').getMe();
});

test('a folder that has no journal gets one from its log, and a restore without one says so', async () => {
  await server.admin.forkRevision({ agent, config: { instructions: text } });
  await backup();
  await server.admin.eraseContent({ text, reason });
  await server.stop();
  rmSync(path('journals'), { recursive: true });
  const logged = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  await server.start({ logLevel: 'warn' });
  await server.restart({ logLevel: 'warn' });
  expect(logged.mock.calls).toEqual([[expect.stringContaining('If the log is from a backup: Erase again')]]);
  logged.mockRestore();
  await restore();
  expect((await server.admin.searchContent({ text })).items).toEqual([]);

  await restore('backup', 'journals');
  expect(await server.events({ type: 'LogRestored' })).toMatchObject([{ entry: { data: { journal: 'lost' } } }]);
});
