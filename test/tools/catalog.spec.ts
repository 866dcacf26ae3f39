import { writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { refusal, useServer } from '../support/server.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const agent = 'refunds';
const using = (...tools: string[]) => ({ instructions: 'Help.', tools });
const effects = async (client = server.admin) =>
  Object.fromEntries((await client.listTools()).items.map(({ name, effect }) => [name, effect]));

test('a tool writes unless the operator says that it reads, or trusts the hints', async () => {
  expect((await server.admin.listTools({ limit: 1 })).items).toMatchObject([{ description: 'Finds a customer.' }]);
  crm.configure({ reads: [], destructive: [] });
  await server.restart();
  expect(Object.values(await effects())).toEqual(['write', 'write', 'write']);
  crm.configure({ reads: [], destructive: [], trustHints: true });
  await server.restart();
  expect(await effects()).toEqual({
    'crm.find_customer': 'read',
    'crm.refund': 'write',
    'crm.delete_customer': 'destructive',
  });
  expect(await server.appended(() => server.restart())).toEqual([]);
});

test('a connector that is down keeps its catalog, under what the file now says of it', async () => {
  crm.signal('down');
  crm.configure({ reads: [] });
  await server.restart();
  expect(await effects()).toMatchObject({ 'crm.find_customer': 'write', 'crm.refund': 'write' });
  expect((await server.admin.listConnectors()).items).toMatchObject([{ tools: 3, problem: expect.any(String) }]);
  await server.admin.createAgent({ name: agent, config: using('crm.refund') });
});

test('a save names each unknown tool and gate, and lets the tools of a worker pass as unenforced', async () => {
  const config = { ...using('crm.refnud', 'cmr.refund', 'crm.*', 'crm.refund', 'Read'), gates: ['crm.Refund'] };
  const { code, errors } = await refusal(server.admin.createAgent({ name: agent, config }));
  expect(code).toBe('invalid-configuration');
  expect(errors).toMatchObject(
    ['crm.refnud', 'cmr.refund', 'crm.*', 'crm.Refund'].map((tool) => ({ message: expect.stringContaining(tool) })),
  );
  const unenforced = ['Read', 'Bash(./test.sh)', 'mcp__x__y'];
  const created = await server.admin.createAgent({ name: agent, config: using('crm.refund', ...unenforced) });
  expect(created).toMatchObject({ mode: 'dry-run', unenforced });
});

test('a tool that leaves the catalog is marked and blocks a save, but no rollback', async () => {
  const { admin } = server;
  await admin.createAgent({ name: agent, config: using('crm.refund') });
  await admin.forkRevision({ agent, config: using('Read'), activate: true });
  const before = await server.head();
  crm.signal('dropped', 'refund');
  expect(await admin.refreshConnector({ connector: 'crm' })).toMatchObject({ tools: 2, problem: null });
  expect(await admin.rollBack({ agent })).toMatchObject({ number: 1, unknownTools: ['crm.refund'] });
  expect(await admin.getRevision({ agent, revision: 1, asOf: before })).toMatchObject({ unknownTools: [] });
  expect((await refusal(admin.forkRevision({ agent, config: using('crm.refund', 'Read') }))).status).toBe(422);
});

test('a connector serves another workspace only where it lists it, and nobody once it is gone', async () => {
  crm.configure({ workspaces: ['sales'] });
  await server.restart();
  const adminOf = async (name: string) => server.clientFor((await server.admin.createWorkspace({ name })).token, name);
  const [sales, legal] = [await adminOf('sales'), await adminOf('legal')];
  expect(await effects(sales)).toEqual(await effects());
  expect(await effects(legal)).toEqual({});
  expect((await refusal(legal.refreshConnector({ connector: 'crm' }))).status).toBe(404);
  await server.restart({ config: undefined });
  expect([await effects(), await effects(sales)]).toEqual([{}, {}]);
});

test('a deploy and an apply say beforehand what they need acknowledged, and what they switch off', async () => {
  const { admin } = server;
  await admin.createQueue({ name: 'inbox' });
  await admin.createAgent({ name: agent, config: { ...using('crm.refund'), queues: ['inbox'] } });
  await admin.createTrigger({ agent, kind: 'case', queue: 'inbox' });
  await admin.createStagingCopy({ agent, name: 'copy' });
  const config = using('crm.delete_customer');
  await admin.forkRevision({ agent: 'copy', config, activate: true });
  const { id: proposal } = await admin.proposeForAgent({ agent, instruction: 'Delete them.', config });
  const previews = async () => [await admin.previewDeploy({ agent: 'copy' }), await admin.previewApply({ proposal })];

  const both = (shared: object) => [
    { ...shared, unchanged: false, replaces: 1, outdated: false, undoes: null },
    { ...shared, draft: null },
  ];
  const dry = {
    mode: 'dry-run',
    unacknowledged: [],
    orphanedQueue: 'inbox',
    reviewRequired: false,
    trialRequired: null,
    trials: [],
  };
  expect(await previews()).toEqual(both(dry));
  await admin.promoteAgent({ agent });
  const { tools } = await refusal(admin.applyProposal({ proposal }));
  const live = { ...dry, mode: 'live', unacknowledged: tools };
  expect([tools, ...(await previews())]).toEqual([config.tools, ...both(live)]);
  const scoped = await server.member('scoped', 'operator', ['copy']);
  expect((await refusal(scoped.previewDeploy({ agent: 'copy' }))).code).toBe('forbidden');
  expect((await refusal(scoped.previewApply({ proposal }))).code).toBe('not-found');
});

test('a destructive tool needs an acknowledgment before its agent goes live, or gains it live', async () => {
  const { admin } = server;
  const tools = ['crm.delete_customer'];
  const required = { status: 409, code: 'acknowledgment-required', tools };
  await admin.createAgent({ name: agent, config: using(...tools) });
  expect(await refusal(admin.promoteAgent({ agent }))).toMatchObject(required);
  await admin.forkRevision({ agent, config: using('crm.refund'), activate: true });
  await admin.promoteAgent({ agent });
  const { number: revision } = await admin.forkRevision({ agent, config: using(...tools) });
  expect(await admin.previewActivation({ agent, revision })).toMatchObject({ unacknowledged: tools });
  expect(await refusal(admin.activateRevision({ agent, revision }))).toMatchObject(required);

  expect((await refusal(admin.acknowledgeTools({ agent, tools: ['crm.delete'] }))).status).toBe(422);
  const acknowledged = await admin.acknowledgeTools({ agent, tools: [...tools, 'crm.refund'] });
  expect(acknowledged).toMatchObject({ acknowledged: tools });
  expect(await server.appended(() => admin.acknowledgeTools({ agent, tools }))).toEqual([]);
  await admin.activateRevision({ agent, revision });
});

test.each([
  [{ crm: { command: 'node', read: ['a'] } }, 'connectors.crm.read: Not known here'],
  [{ crm: { args: [] } }, 'connectors.crm.command: Give a `command`'],
  [{ crm: { command: 'node', url: 'http://127.0.0.1/' } }, 'connectors.crm.url: A connector has a `command` or'],
  [{ crm: { url: 'http://user:secret@127.0.0.1/' } }, 'connectors.crm.url: Give the address without a user'],
  [{ crm: { command: 'node', reads: 'a' } }, 'connectors.crm.reads: Invalid input: expected array'],
  [{ crm: { command: 'node', reads: ['a'], destructive: ['a'] } }, 'connectors.crm.destructive: "a" is under'],
  [{ 'my.crm': { command: 'node' } }, `connectors["my.crm"]: A connector's name`],
])('the connectors %j stop the start, naming the key', async (connectors, message) => {
  writeFileSync(crm.config, JSON.stringify({ connectors }));
  await expect(server.restart()).rejects.toThrow(message);
});

test.each(['reads', 'destructive'])('a misspelt name under %s stops the start, and changes nothing', async (list) => {
  const before = await server.head();
  crm.configure({ [list]: ['delete_costumer'] });
  await expect(server.restart()).rejects.toThrow(`connectors.crm.${list}: It has no tool "delete_costumer"`);
  crm.configure();
  await server.restart();
  expect(await server.events({ type: 'CatalogChanged', after: before })).toEqual([]);
});

test('a misspelt name that a connector was down for leaves no write free of acknowledgment', async () => {
  crm.signal('down');
  crm.configure({ destructive: ['delete_costumer'] });
  await server.restart();
  const inDoubt = { 'crm.find_customer': 'read', 'crm.refund': 'destructive', 'crm.delete_customer': 'destructive' };
  expect(await effects()).toEqual(inDoubt);
  crm.reset();
  const { problem } = await server.admin.refreshConnector({ connector: 'crm' });
  expect(problem).toContain('connectors.crm.destructive: It has no tool "delete_costumer"');
  expect(await effects()).toEqual(inDoubt);
});

test('a listed tool that the connector has dropped is no mistake, even to a workspace that never saw it', async () => {
  crm.signal('dropped', 'delete_customer');
  crm.configure({ workspaces: ['sales'] });
  await server.restart();
  await server.restart();
  const sales = server.clientFor((await server.admin.createWorkspace({ name: 'sales' })).token, 'sales');
  const left = { 'crm.find_customer': 'read', 'crm.refund': 'write' };
  expect([await effects(), await effects(sales)]).toEqual([left, left]);
});

test("a connector's definitions can be erased only once it offers others", async () => {
  const { admin } = server;
  const [{ entry }] = await server.events({ type: 'CatalogChanged' });
  const erase = () => admin.eraseContent({ positions: [entry.position], reason: 'A key in a description' });
  expect(await refusal(erase())).toMatchObject({ code: 'content-in-use', detail: expect.stringContaining('"crm"') });
  crm.signal('dropped', 'refund');
  await admin.refreshConnector({ connector: 'crm' });
  await erase();
  expect((await admin.listTools({ limit: 1 })).items).toMatchObject([{ description: 'Finds a customer.' }]);
  expect((await admin.listTools({ limit: 1, asOf: entry.position })).items).toMatchObject([{ inputSchema: null }]);
});
