import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { everyByteUnder } from '../support/files.js';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const config = { instructions: 'Pay.' };
const statusOf = async (call: Promise<unknown>) => (await refusal(call)).status;

test('an editor cannot reach production through an option, nor a worker leave runs for others', async () => {
  const [editor, worker] = [await server.member('editor-1', 'editor'), await server.member('worker-1', 'worker')];
  await editor.createAgent({ name: agent, config });
  await server.admin.promoteAgent({ agent });
  const { id } = await worker.requestRun({ agent, claim: true });
  const calls = [
    editor.forkRevision({ agent, activate: true }),
    editor.pushAgentFile({ agent, config, activate: true }),
    editor.pushAgentFile({ agent: 'new', config, live: true }),
    editor.requestTestRun({ agent, revision: 1, writes: 'real' }),
    editor.interruptRun({ run: id }),
    worker.requestRun({ agent }),
    worker.requestRun({ agent, claim: true, replayOf: id }),
  ];
  expect(await Promise.all(calls.map(statusOf))).toEqual(calls.map(() => 403));
  await editor.interruptRun({ run: (await editor.requestTestRun({ agent, revision: 1 })).id });
});

test('a token ends when it expires or is revoked, or its member is removed', async () => {
  const { admin } = server;
  const member = 'ops-1';
  const expiresAt = new Date(server.clock.now() + 1000).toISOString();
  const expiring = await admin.addMember({ name: member, role: 'operator', expiresAt });
  const revoked = await admin.issueToken({ member });
  const lasting = await admin.issueToken({ member, expiresAt: '9999-12-31T23:59:59Z' });
  const works = () =>
    Promise.all(
      [expiring, revoked, lasting].map(({ token }) =>
        server
          .clientFor(token)
          .getMe()
          .then(Boolean, () => false),
      ),
    );

  server.clock.jump(999);
  await admin.revokeToken({ member, id: revoked.id });
  expect(await works()).toEqual([true, false, true]);
  server.clock.jump(1);
  expect(await works()).toEqual([false, false, true]);
  expect(await statusOf(admin.issueToken({ member, expiresAt }))).toBe(422);
  await admin.removeMember({ member });
  expect((await refusal(admin.addMember({ name: member, role: 'admin' }))).code).toBe('name-taken');
  expect(await works()).toEqual([false, false, false]);
});

test("a change of role holds at once and for the past too, and a token's scope never exceeds its member's", async () => {
  const { admin } = server;
  const member = 'ops-1';
  const client = await server.member(member, 'auditor', ['a', 'b']);
  const asOf = await server.head();
  await admin.changeMember({ member, role: 'worker' });
  expect(await statusOf(client.listAgents({ asOf }))).toBe(403);
  const narrow = server.clientFor((await admin.issueToken({ member, agents: ['b', 'c'] })).token);
  expect((await narrow.getMe()).agents).toEqual(['b']);
  await admin.changeMember({ member, agents: ['a'] });
  expect((await narrow.getMe()).agents).toEqual([]);
});

test('a scoped admin cannot widen their own reach', async () => {
  await server.admin.createAgent({ name: agent, config });
  const { id } = await server.admin.requestRun({ agent, input: 'private' });
  const scoped = await server.member('admin-2', 'admin', ['own']);
  await scoped.createAgent({ name: 'own', config });
  expect(await statusOf(scoped.changeMember({ member: 'admin-2', agents: null }))).toBe(403);
  expect(await statusOf(scoped.issueToken({ member: 'admin-2' }))).toBe(403);
  expect(await statusOf(scoped.createAgent({ name: 'another', config }))).toBe(403);
  expect((await scoped.listRuns({ agent, status: 'queued' })).items).toEqual([]);
  expect(await statusOf(scoped.requestRun({ agent: 'own', replayOf: id }))).toBe(404);
});

test("a scoped token cannot read another agent's claim by repeating its member's Idempotency-Key", async () => {
  await server.admin.createAgent({ name: agent, config });
  await server.admin.requestRun({ agent });
  const worker = await server.member('worker-1', 'worker');
  const { token } = await server.admin.issueToken({ member: 'worker-1', agents: ['own'] });
  await worker.claimRun({}, { idempotencyKey: 'claim-1' });
  const repeat = server.clientFor(token).claimRun({}, { idempotencyKey: 'claim-1' });
  expect((await refusal(repeat)).code).toBe('idempotency-key-reused');
});

test('the last admin cannot be removed, demoted, scoped or left without a token', async () => {
  const { admin } = server;
  const member = 'admin';
  const [{ id }] = (await admin.listTokens({ member })).items;
  const calls = [
    admin.removeMember({ member }),
    admin.changeMember({ member, role: 'operator' }),
    admin.changeMember({ member, agents: [agent] }),
    admin.revokeToken({ member, id }),
  ];
  for (const { code } of await Promise.all(calls.map(refusal))) expect(code).toBe('last-admin');
  await (await server.member('admin-2', 'admin')).removeMember({ member });
});

test('workspaces share no names, tokens or hashes, and only admins of default make them', async () => {
  const { admin } = server;
  const name = 'Équipe.2';
  const { token } = await admin.createWorkspace({ name });
  const tenant = server.clientFor(token, name.normalize('NFD'));
  await server.restart();
  const hashes = [];
  for (const client of [admin, tenant]) {
    await client.createAgent({ name: agent, config });
    hashes.push((await client.getActiveRevision({ agent })).hash);
  }
  expect(hashes[0]).not.toBe(hashes[1]);
  expect(await statusOf(tenant.createWorkspace({ name: 'third' }))).toBe(401);
  expect(await refusal(server.clientFor('x', name).getMe())).toEqual(
    await refusal(server.clientFor('x', 'none').getMe()),
  );
  for (const taken of ['DEFAULT', 'équipe.2']) expect(await statusOf(admin.createWorkspace({ name: taken }))).toBe(409);
});

test('the data folder holds no token or key of a request, and the views hold no text', async () => {
  const { token } = await server.admin.addMember({ name: 'ops-1', role: 'operator' }, { idempotencyKey: 'own-key' });
  await server.admin.createAgent({ name: agent, config: { instructions: 'own words', title: 'own words' } });
  await server.admin.requestRun({ agent, input: 'own words' });
  await server.admin.listRuns();
  await server.stop();
  const kept = await server.everyByte();
  expect(kept.includes('own words')).toBe(true);
  expect(everyByteUnder(join(server.data, 'views')).includes('own words')).toBe(false);
  expect([token, 'own-key'].filter((secret) => kept.includes(secret))).toEqual([]);
});
