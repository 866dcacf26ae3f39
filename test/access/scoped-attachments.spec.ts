import { beforeEach, expect, test } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const content = Buffer.from('The salaries of all staff');
const attaching = (file: string) => ({ instructions: 'Read it.', files: [{ name: 'notes.txt', file }] });
const read = async (client: Client, file: string) => Buffer.from(await client.downloadFile({ file })).toString();
let scoped: Client;
let file: string;

beforeEach(async () => {
  ({ id: file } = await server.admin.uploadFile({ content }));
  await server.admin.createAgent({ name: 'payroll', config: attaching(file) });
  await server.admin.createAgent({ name: 'own', config: { instructions: 'Help.' } });
  scoped = await server.member('ops-1', 'operator', ['own']);
});

test("another agent's file can be neither read nor attached, just as one that does not exist", async () => {
  const answersFor = async (id: string) => {
    const config = attaching(id);
    const calls = [
      scoped.downloadFile({ file: id }),
      scoped.forkRevision({ agent: 'own', config }),
      scoped.pushAgentFile({ agent: 'own', config }),
      scoped.proposeForAgent({ agent: 'own', instruction: 'Attach it', config }),
    ];
    return JSON.stringify(await Promise.all(calls.map(refusal))).replaceAll(id, 'ID');
  };
  expect(await answersFor(file)).toBe(await answersFor('0'.repeat(64)));
});

test('a file is in reach once a version of an agent in reach attaches it', async () => {
  const worker = await server.member('worker-1', 'worker', ['own']);
  await server.admin.forkRevision({ agent: 'own', config: attaching(file) });
  expect(await read(worker, file)).toBe(content.toString());
  await scoped.forkRevision({ agent: 'own', config: attaching(file), activate: true });
});

test('an upload puts a file in reach, and does not tell whether others had the same bytes', async () => {
  const { token } = await server.admin.issueToken({ member: 'ops-1' });
  const upload = () => server.http('POST', '/files', content, { authorization: `Bearer ${token}` });
  expect([(await upload()).status, (await upload()).status]).toEqual([201, 200]);
  expect(await read(scoped, file)).toBe(content.toString());
  await scoped.forkRevision({ agent: 'own', config: attaching(file) });
  const [first, second] = await server.events({ type: 'FileStored' });
  expect(second!.entry.seals).toEqual(first!.entry.seals);
});

test('what a wider token uploads stays out of reach, even for its own member', async () => {
  const wide = await server.member('ops-2', 'operator', ['own', 'payroll']);
  const narrow = server.clientFor((await server.admin.issueToken({ member: 'ops-2', agents: ['own'] })).token);
  const { id } = await wide.uploadFile({ content: Buffer.from('Bonuses') });
  expect(await read(wide, id)).toBe('Bonuses');
  expect((await refusal(narrow.downloadFile({ file: id }))).status).toBe(404);
});

test("a scoped token cannot get at another agent's cases by listing their queue", async () => {
  await server.admin.createQueue({ name: 'salaries' });
  const config = { instructions: 'Help.', queues: ['salaries'] };
  expect((await refusal(scoped.forkRevision({ agent: 'own', config }))).detail).toContain('"salaries" in reach');
  await server.admin.forkRevision({ agent: 'own', config });
  await scoped.forkRevision({ agent: 'own', config, activate: true });
});
