import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { refusal, useServer } from '../support/server.js';

const crm = useCrm({ memberCredential: { env: 'CRM_TOKEN' } });
const server = useServer({ config: crm.config });
const [agent, connector] = ['refunds', 'crm'];
const members: Record<string, Client> = {};
const secretOf = (member: string) => `s3cret-of-${member}`;

/** Whose credential reached the connector, or else why none did. */
async function usedBy(claimed: Parameters<typeof HeldRun.of>[0]) {
  const { status, text } = await (await HeldRun.of(claimed)).call('crm.find_customer');
  return status === 'refused' ? text : crm.calls().at(-1)?.token;
}
const production = (name = agent) => server.admin.requestRun({ agent: name, claim: true });

beforeEach(async () => {
  for (const [member, role] of [
    ['owner', 'editor'],
    ['editor-1', 'editor'],
    ['ops-1', 'operator'],
  ] as const) {
    members[member] = await server.member(member, role);
    await members[member].setCredential({ member, connector, secret: `${secretOf(member)}\n` });
  }
  await members.owner.createAgent({ name: agent, config: { instructions: 'Help.', tools: ['crm.find_customer'] } });
});

test("tools use the run-as member's credential, else the owner's, and an editor's test the editor's own", async () => {
  const testBy = (member: string) => members[member].requestTestRun({ agent, revision: 1, claim: true });
  expect(await usedBy(production())).toBe(secretOf('owner'));
  await members['ops-1'].setRunAs({ agent, member: 'ops-1' });
  expect(await usedBy(production())).toBe(secretOf('ops-1'));
  expect(await usedBy(testBy('editor-1'))).toBe(secretOf('editor-1'));
  await members['editor-1'].removeCredential({ member: 'editor-1', connector });
  expect(await usedBy(testBy('editor-1'))).toContain('editor-1 has no credential');

  await members.owner.createStagingCopy({ agent, name: 'copy' });
  expect(await usedBy(production('copy'))).toBe(secretOf('owner'));
  await server.admin.removeMember({ member: 'ops-1' });
  expect(await usedBy(production())).toContain('ops-1 has no credential');
});

test('to erase a credential removes it, and a new one can be set', async () => {
  const { admin } = server;
  expect(await usedBy(production())).toBe(secretOf('owner'));
  const [{ entry }] = await server.events({ type: 'CredentialSet' });
  await admin.eraseContent({ positions: [entry.position], reason: 'It leaked' });
  expect((await admin.listCredentials({ member: 'owner' })).items).toEqual([]);
  expect((await admin.listCredentials({ member: 'ops-1' })).items).toHaveLength(1);
  expect(await usedBy(production())).toContain('owner has no credential');
  await admin.setCredential({ member: 'owner', connector, secret: 'a-new-secret' });
  expect(await usedBy(production())).toBe('a-new-secret');
});

test('only that member or an admin sets a credential, or binds an agent to it', async () => {
  const other = members['ops-1'];
  expect((await refusal(other.setRunAs({ agent, member: 'owner' }))).status).toBe(403);
  expect((await refusal(other.setCredential({ member: 'owner', connector, secret: 'not-theirs' }))).status).toBe(403);
  expect((await refusal(other.listCredentials({ member: 'owner' }))).status).toBe(403);
  expect(await server.admin.setRunAs({ agent, member: 'editor-1' })).toMatchObject({ runAs: 'editor-1' });
  expect(await other.setRunAs({ agent, member: null })).toMatchObject({ runAs: null });
});

test("a token that is narrower than its member cannot change the credential that the member's other agents use", async () => {
  const credential = { member: 'owner', connector, secret: 'from-elsewhere' };
  const narrow = server.clientFor((await server.admin.issueToken({ member: 'owner', agents: ['other'] })).token);
  expect((await refusal(narrow.setCredential(credential))).status).toBe(403);
  expect((await refusal(narrow.removeCredential({ member: 'owner', connector }))).status).toBe(403);
  await server.admin.changeMember({ member: 'owner', agents: ['other'] });
  await narrow.setCredential(credential);
});

test('a credential is in no answer, error, event or file, though the connector echoes it', async () => {
  const { admin } = server;
  await admin.changeSettings({ agent, recordFixtures: true });
  const run = await HeldRun.of(production());
  const echoes = [
    await run.call('crm.find_customer', { behave: 'fail' }),
    await run.call('crm.find_customer', { behave: 'throw' }),
  ];
  expect(echoes).toMatchObject(echoes.map(() => ({ text: expect.stringContaining('[redacted] is not allowed') })));
  const answers = [
    await refusal(admin.setCredential({ member: 'owner', connector, secret: 's3cret\nwith two lines' })),
    await admin.listCredentials({ member: 'owner' }),
    await admin.listCalls({ run: run.id }),
    await server.events(),
  ];
  expect(JSON.stringify([echoes, answers])).not.toContain('s3cret');
  await server.stop();
  const files = readdirSync(server.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes('s3cret'))).toEqual([]);
});
