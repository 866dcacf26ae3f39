import { expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const create = (name: string, queues?: string[]) =>
  server.admin.createAgent({ name, config: { instructions: 'Pay.', queues } });

test('each view has an address, under a policy with a nonce of its own, and other addresses stay 404', async () => {
  const nonces = new Set();
  for (const address of ['/', '/agents/a.b/revisions/2?activate=2', '/runs/1', '/members']) {
    const response = await fetch(`${server.url}${address}`);
    const policy = response.headers.get('content-security-policy')!;
    const nonce = /'nonce-(.+?)'/.exec(policy)![1];
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(policy).not.toMatch(/unsafe|\*|https?:/);
    expect(await response.text()).toContain(`content="${nonce}"`);
    nonces.add(nonce);
  }
  expect(nonces.size).toBe(4);
  for (const address of ['/v1/absent', '/assets/absent.js', '/index.html'])
    expect(await (await fetch(`${server.url}${address}`)).json()).toMatchObject({ code: 'not-found' });
});

test("the page's script is sent compressed, and may be kept for good", async () => {
  const script = /src="(\/assets\/.+?\.js)"/.exec(await (await fetch(server.url)).text())![1];
  const response = await fetch(`${server.url}${script}`);
  await response.arrayBuffer();
  expect(response.headers.get('content-encoding')).toMatch(/gzip|br/);
  expect(response.headers.get('cache-control')).toContain('immutable');
});

test('any member hears the head at once and when it moves, and nothing else', async () => {
  const heads = (await (await server.member('editor-1', 'editor')).streamHead())[Symbol.asyncIterator]();
  expect((await heads.next()).value).toEqual({ position: await server.head() });
  await create(agent);
  expect((await heads.next()).value).toEqual({ position: await server.head() });
  await heads.return!();
});

test('runs are listed by group, and the log without them', async () => {
  await create(agent);
  const production = await server.admin.requestRun({ agent });
  const tested = await server.admin.requestTestRun({ agent, revision: 1 });
  expect((await server.admin.listRuns({ group: 'production' })).items).toMatchObject([{ id: production.id }]);
  expect((await server.admin.listRuns({ agent, group: 'test' })).items).toMatchObject([{ id: tested.id }]);

  const types = (await server.events({ agent, only: 'changes' })).map(({ entry }) => entry.type);
  expect(types).toEqual(['AgentCreated', 'RevisionSaved', 'RevisionActivated']);
  expect(await server.events({ only: 'changes', type: 'RunRequested' })).toEqual([]);
});

test('the triggers that an activation switched off are listed across the agents in reach', async () => {
  await server.admin.createQueue({ name: 'bills' });
  for (const name of ['a', 'b', 'c']) {
    await create(name, ['bills']);
    await server.admin.createTrigger({ agent: name, kind: 'case', queue: 'bills' });
    if (name !== 'c') await server.admin.forkRevision({ agent: name, config: { instructions: 'x' }, activate: true });
  }
  const orphaned = { disabled: 'queue-not-consumed' } as const;
  expect((await server.admin.listAllTriggers(orphaned)).items).toMatchObject([{ agent: 'a' }, { agent: 'b' }]);
  const scoped = await server.member('editor-1', 'editor', ['b', 'c']);
  expect((await scoped.listAllTriggers(orphaned)).items).toMatchObject([{ agent: 'b' }]);
});

test('the runs with issues are picked out of those asked about, and in reach', async () => {
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.', criteria: [{ text: 'Polite' }] } });
  const criterion = (await server.admin.getActiveRevision({ agent })).config!.criteria![0].id!;
  const runs = [];
  for (const passed of [true, false]) {
    const { id: run, lease } = await server.admin.requestRun({ agent, claim: true });
    await server.admin.finishRun({ run, lease: lease!, outcome: 'completed' });
    await server.admin.evaluateRun({ run, verdicts: [{ criterion, passed }] });
    runs.push(run);
  }
  const among = [...runs, 'absent'].join();
  expect(await server.admin.findRunsWithIssues({ among })).toEqual({ items: [runs[1]] });
  const scoped = await server.member('editor-1', 'editor', ['other']);
  expect(await scoped.findRunsWithIssues({ among })).toEqual({ items: [] });
});
