import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from '@jest/globals';
import { copyOf, faultOf, signed, verify } from '../audit/forgery.js';
import { eventually } from '../support/judged-agent.js';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'refunds';
const criteria = [{ text: 'Says bye', check: { kind: 'contains' as const, text: 'Bye' } }];
const HOUR = 3_600_000;
const at = (milliseconds = 0) => new Date(server.clock.now() + milliseconds).toISOString();
const results = ({ items }) => items.map(({ result, code }) => code ?? result);
beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Refund.', criteria } }));

function report(fields: object = {}) {
  const now = at();
  return { id: randomUUID(), agent, revision: 1, startedAt: now, endedAt: now, outcome: 'completed', ...fields };
}

test('a worker reports a run, which then reads like any other', async () => {
  const worker = await server.member('app', 'worker');
  const labels = { conversation: 'c-1', user: 'ada', tags: ['eu'], traceId: 't-1' };
  const run = report({ input: 'Hi', output: 'Bye', steps: [{ role: 'user' }], ...labels });
  expect(await worker.reportRuns({ runs: [run] })).toEqual({ items: [{ id: run.id, result: 'recorded' }] });
  expect(await server.admin.getRun({ run: run.id })).toMatchObject({
    ...{ source: 'reported', status: 'completed', revision: 1, stale: false, input: 'Hi', output: 'Bye' },
    ...labels,
  });
  expect((await server.admin.listSteps({ run: run.id })).items).toMatchObject([{ step: { role: 'user' } }]);
  expect((await server.admin.listRuns({ source: 'reported' })).items).toMatchObject([{ id: run.id }]);
  expect((await server.admin.getRun({ run: run.id.slice(-8) })).id).toBe(run.id);
  expect(await server.events({ run: run.id, type: 'RunReported' })).toMatchObject([{ entry: { actor: 'app' } }]);
  await eventually(
    () => server.admin.listRuns({ issues: 'none' }),
    ({ items }) => items.length === 1,
  );
});

test('a run is a duplicate in its own batch, in capitals, and after an erasure and a restart', async () => {
  const run = report({ outcome: 'failed', input: 'A secret', steps: null, usage: null, position: null, cause: null });
  const twice = [run, { ...run, id: run.id.toUpperCase() }];
  expect(results(await server.admin.reportRuns({ runs: twice }))).toEqual(['recorded', 'duplicate']);
  await server.admin.eraseContent({ run: run.id, reason: 'Asked for' });
  await server.restart();
  expect(await server.admin.reportRuns({ runs: twice })).toEqual({
    items: twice.map(({ id }) => ({ id, result: 'duplicate' })),
  });
  expect(await server.everyByte()).not.toContain('A secret');
});

test('one bad run refuses only itself, even one that the log could not keep', async () => {
  await server.admin.createAgent({ name: 'other', config: { instructions: 'Sort.' } });
  const { token } = await server.admin.addMember({ name: 'app', role: 'worker', agents: [agent] });
  const withInput = (json: string) => JSON.stringify(report({ input: 0 })).replace('"input":0', `"input":${json}`);
  const bad = [
    ...[null, 7, [], {}, report({ id: 'r-1' }), report({ typo: 1 }), report({ endedAt: at(-1) })],
    ...[report({ tags: Array.from({ length: 21 }, (_, index) => `t${index}`) }), report({ user: 'half \ud83d' })],
  ].map((run) => JSON.stringify(run));
  bad.push(...['9007199254740993', '1e999', '['.repeat(9999) + ']'.repeat(9999)].map(withInput));
  const others = [report({ input: 'x'.repeat(600_000) }), report({ agent: 'other' }), report({ user: null })];
  const body = `{"runs":[${[...bad, ...others.map((run) => JSON.stringify(run))].join()},${withInput('"9007199254740993"')}]}`;
  const headers = { authorization: `Bearer ${token}`, 'idempotency-key': 'once' };

  const answer = await server.http('POST', '/reports', body, headers);
  expect(answer.status).toBe(200);
  expect(results(answer.body)).toEqual([...bad.map(() => 'invalid'), 'too-large', 'not-found', 'recorded', 'recorded']);
  expect(answer.body.items[4]).toMatchObject({ id: 'r-1', result: 'refused', detail: expect.stringContaining('UUID') });
  expect(answer.body.items[8]).toMatchObject({
    id: JSON.parse(bad[8]).id,
    detail: expect.stringContaining('surrogate'),
  });
});

test('a batch holds up to 1,000 runs, and its entries do not each repeat its outcome', async () => {
  const runs = Array.from({ length: 1000 }, (_, index) => report({ outcome: 'failed', revision: 1 + (index % 2) }));
  expect(await refusal(server.admin.reportRuns({ runs: [...runs, report()] }))).toMatchObject({ code: 'invalid' });
  const first = await server.admin.reportRuns({ runs }, { idempotencyKey: 'once' });
  expect(results(first)).toEqual(runs.map(({ revision }) => (revision === 1 ? 'recorded' : 'not-found')));
  expect((await server.events({ type: 'RunReported' })).filter(({ entry }) => entry.request)).toHaveLength(1);
  await server.restart();
  expect(await server.admin.reportRuns({ runs }, { idempotencyKey: 'once' })).toEqual(first);
});

test('a list by when runs ended finds those that were reported late, page by page and either way', async () => {
  const endedAgo = (hours: number) => report({ startedAt: at(-9 * HOUR), endedAt: at(-hours * HOUR) });
  const window = { endedSince: at(-HOUR), endedUntil: at() };
  const runs = [endedAgo(0), endedAgo(2)];
  await server.admin.reportRuns({ runs });
  server.clock.skip(HOUR);
  runs.push(endedAgo(0), endedAgo(1), endedAgo(3), endedAgo(2));
  await server.admin.reportRuns({ runs: runs.slice(2) });

  const wanted = [0, 3, 5].map((index) => runs[index].id);
  for (const order of ['asc', 'desc'] as const) {
    const { items, next } = await server.admin.listRuns({ ...window, agent, order, limit: 2 });
    items.push(...(await server.admin.listRuns({ ...window, agent, order, cursor: next! })).items);
    expect(items.map(({ id }) => id)).toEqual(order === 'asc' ? wanted : wanted.toReversed());
  }
  expect((await server.admin.listRuns({ endedUntil: window.endedUntil })).items).toHaveLength(5);
});

test('the verifier holds a report to what the log can bear out', async () => {
  const { admin } = server;
  const position = await server.head();
  await admin.forkRevision({ agent, config: { instructions: 'Refund less.' }, activate: true });
  const draft = await admin.forkRevision({ agent, config: { instructions: 'Never.' } });
  await admin.promoteAgent({ agent });
  const first = report({ outcome: 'failed', revision: 2 });
  await admin.reportRuns({ runs: [first, report({ outcome: 'failed', position })] });
  const { events } = await copyOf(server);
  await verify(signed(events));

  const { entry } = events.at(-1)!;
  const honest = entry.data;
  expect(honest).toMatchObject({ stale: true, mode: 'dry-run' });
  for (const [forged, words] of [
    [{ revision: 3, version: draft.version, hash: draft.hash }, 'never been in production'],
    [{ hash: draft.hash }, 'not the one last saved'],
    [{ run: first.id }, 'id of an earlier one'],
    [{ endedAt: at(HOUR) }, 'after its arrival'],
    [{ stale: false }, '`stale`'],
    [{ mode: 'live' }, 'another mode'],
  ] as const) {
    entry.data = { ...honest, ...forged };
    entry.subject = `run/${entry.data.run}`;
    const fault = { position: entry.position, message: expect.stringContaining(words) };
    expect(await faultOf(verify(signed(events)))).toEqual(fault);
  }
});

test('a transcript from spans can be paged past its thousandth step', async () => {
  const messages = Array.from({ length: 1010 }, (_, index) => ({
    role: 'user',
    parts: [{ type: 'text', content: `Turn ${index}` }],
  }));
  const attributes = { 'gen_ai.operation.name': 'chat', 'gen_ai.input.messages': JSON.stringify(messages) };
  const run = report({
    spans: [{ spanId: '1', name: 'chat', startTimeUnixNano: '1', endTimeUnixNano: '2', attributes }],
  });
  await server.admin.reportRuns({ runs: [run] });
  expect((await server.admin.listSteps({ run: run.id, cursor: '1004' })).items).toHaveLength(5);
});
