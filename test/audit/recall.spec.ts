import { randomUUID } from 'node:crypto';
import { beforeEach, expect, jest, test } from '@jest/globals';
import { allItems } from '#libs/api/client';
import { LIMITS } from '#libs/configuration/limits';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const agent = 'refunds';
const MINUTE = 60_000;
const ago = (milliseconds = 0) => new Date(server.clock.now() - milliseconds).toISOString();
const recall = (filters = {}, revision = 1) => server.admin.getRecall({ agent, revision, ...filters });
const found = async (filters: object) => (await recall(filters)).items.map(({ run }) => run);

const calling = (name: string, input: object, id = name) => ({
  role: 'assistant',
  content: [{ type: 'tool_use', id, name, input }],
});
const result = (id: string, is_error = false) => ({
  role: 'user',
  content: [{ type: 'tool_result', tool_use_id: id, content: 'Done', is_error }],
});

async function report(fields: object = {}) {
  const run = { id: randomUUID(), agent, revision: 1, startedAt: ago(), endedAt: ago(), outcome: 'completed' as const };
  const { items } = await server.admin.reportRuns({ runs: [{ ...run, ...fields }] });
  expect(items).toMatchObject([{ result: 'recorded' }]);
  return run.id;
}

const claimed = (labels = {}) => HeldRun.of(server.admin.requestRun({ agent, claim: true, ...labels }));

beforeEach(async () => {
  const criteria = [{ text: 'Polite', severity: 'low' as const, check: { kind: 'contains' as const, text: 'Thanks' } }];
  const config = { instructions: 'Help.', tools: ['crm.refund', 'crm.find_customer'], criteria };
  await server.admin.createAgent({ name: agent, config });
});

test("the gateway's real writes are listed once, whatever the transcript repeats, and tests are left out", async () => {
  const { admin } = server;
  const dry = await claimed({ user: 'ann' });
  await dry.call('crm.refund');
  await admin.recordSteps({ ...dry.report, steps: [calling('crm__refund', {})] });
  await admin.promoteAgent({ agent });
  const live = await claimed({ user: 'ann', conversation: 'c-1' });
  await admin.recordSteps({ ...live.report, steps: [calling('mcp__revline__crm__refund', { order: 7 })] });
  await live.call('crm.refund', { order: 7 });
  await admin.recordSteps({ ...live.report, steps: [calling('crm__delete_customer', {}), calling('Bash', { a: 1 })] });
  await admin.requestTestRun({ agent, revision: 1, claim: true, user: 'tester' });
  await admin.requestRun({ agent, user: 'waiting' });

  const { items, totals } = await recall();
  expect(totals).toEqual({ runs: 2, users: 1, writes: 1, transcriptWrites: 1, stale: 0, unread: 0, erased: 0 });
  expect(items).toMatchObject([
    { run: dry.id, writes: [] },
    {
      ...{ run: live.id, user: 'ann', conversation: 'c-1', case: null, issues: null },
      writes: [
        { tool: 'crm.refund', arguments: { order: 7 }, status: 'succeeded', source: 'gateway' },
        { tool: 'Bash', arguments: { a: 1 }, status: 'unknown', source: 'transcript', effect: null },
      ],
    },
  ]);
  for (const tool of ['crm.refund', 'Bash'])
    expect(await recall({ tool })).toMatchObject({ items: [{ run: live.id }], totals: { ...totals, runs: 1 } });
});

test("a transcript's writes are marked, counted and found, after an erasure too, and the log has no name of a model's", async () => {
  const steps = [
    calling('crm_find_customer', {}),
    calling('refund', { order: 1 }, 'a'),
    calling('refund', { order: 2 }, 'b'),
    result('b', true),
    result('a'),
    calling('send_letter', { to: 'Zoë' }),
  ];
  const run = await report({ user: 'zoë', steps });
  await report({ user: 'bob', steps: [{ tool: 'pay' }] });
  const before = await recall({ tool: 'send_letter' });
  expect((await recall()).totals).toMatchObject({ runs: 2, users: 2, transcriptWrites: 3, unread: 1, erased: 0 });
  expect(before.totals).toMatchObject({ runs: 1, users: 1, writes: 0, transcriptWrites: 3, unread: 0, erased: 0 });
  expect(before.items.flatMap(({ writes }) => writes)).toMatchObject([
    { tool: 'crm.refund', arguments: { order: 1 }, status: 'succeeded', source: 'transcript' },
    { tool: 'crm.refund', arguments: { order: 2 }, status: 'failed' },
    { tool: 'send_letter', arguments: { to: 'Zoë' }, status: 'unknown', effect: null },
  ]);
  expect(JSON.stringify((await server.events()).map(({ entry }) => entry))).not.toContain('send_letter');

  await server.admin.eraseContent({ run, pieces: ['user'], reason: 'Asked' });
  await server.admin.eraseContent({ run, reason: 'Asked again' });
  const after = await recall({ tool: 'crm.refund' });
  expect(after.totals).toEqual({ ...before.totals, erased: 1 });
  expect(after.items).toMatchObject([
    {
      run,
      user: null,
      erased: true,
      writes: ['crm.refund', 'crm.refund', null].map((tool) => ({ tool, arguments: null })),
    },
  ]);
});

test("it takes in a candidate's runs and stale ones, and places reported runs by when they started", async () => {
  const { admin, clock } = server;
  clock.skip(60 * MINUTE);
  const recent = await report({ output: 'Thanks' });
  const long = await report({ startedAt: ago(50 * MINUTE), output: 'Bye' });
  const late = await report({ startedAt: ago(50 * MINUTE), endedAt: ago(49 * MINUTE), outcome: 'failed' });
  expect(await found({ until: ago(50 * MINUTE) })).toEqual([long, late]);
  expect(await found({ since: ago(49 * MINUTE) })).toEqual([recent]);
  await until(async () => expect(await found({ issues: 'any' })).toEqual([long]));
  expect((await recall({ issues: 'low' })).items).toMatchObject([{ run: long, issues: ['low'] }]);
  const paged = [];
  for await (const { run } of allItems((cursor) => recall({ cursor, limit: 1, order: 'desc' }))) paged.push(run);
  expect(paged).toEqual([late, long, recent]);

  await admin.forkRevision({ agent, config: { instructions: 'Hurry.' } });
  await admin.startRollout({ agent, revision: 2 });
  await report({ revision: 2 });
  await admin.stopRollout({ agent });
  clock.skip(MINUTE);
  await report({ revision: 2 });
  expect(await recall({}, 2)).toMatchObject({
    items: [{ stale: false }, { stale: true }],
    totals: { runs: 2, stale: 1 },
  });
});

test("a filter's totals are of the runs that it keeps, on every page", async () => {
  for (const user of ['ann', 'bob', 'ann']) await report({ user, steps: [calling('refund', {})] });
  await report({ user: 'cy' });
  const first = await recall({ tool: 'refund', limit: 2 });
  expect(first.totals).toMatchObject({ runs: 3, users: 2, transcriptWrites: 3 });
  const second = await recall({ tool: 'refund', limit: 2, cursor: first.next });
  expect(second).toMatchObject({ items: [{ user: 'ann' }], next: null, totals: first.totals });
  expect((await recall({ since: ago(-MINUTE) })).totals).toMatchObject({ runs: 0, users: 0 });

  const limit = jest.replaceProperty(LIMITS, 'recallCounted', 2);
  const { next: cursor } = await recall({ tool: 'refund', limit: 2 });
  limit.restore();
  expect(await recall({ tool: 'refund', cursor })).toMatchObject({ items: [{}], totals: { runs: 2, atLeast: true } });
});

test('a token for another agent finds nothing, and nor does a revision that is not there', async () => {
  await server.admin.createAgent({ name: 'other', config: { instructions: 'Wait.' } });
  const outsider = await server.member('outsider', 'auditor', ['other']);
  expect((await refusal(outsider.getRecall({ agent, revision: 1 }))).status).toBe(404);
  expect((await refusal(recall({}, 9))).status).toBe(404);
});
