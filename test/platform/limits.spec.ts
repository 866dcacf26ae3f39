import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { refusal, TestServer } from '../support/server.js';

const [KiB, MiB] = [1024, 1024 * 1024];
const server = new TestServer();
const agent = 'invoices';
let file: string;

beforeAll(async () => {
  await server.create();
  await server.admin.createAgent({ name: agent, config: { instructions: 'x' } });
  file = (await server.admin.uploadFile({ content: Buffer.from('x') })).id;
});
afterAll(() => server.destroy());

const times = <Item>(count: number, make: (name: string) => Item) =>
  Array.from({ length: count }, (_, at) => make(`n${at}`));
const nested = (depth: number) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
/** Text whose JSON takes this many bytes, two for most characters. */
const sized = (bytes: number) => 'é'.repeat((bytes - 2) >> 1) + 'x'.repeat(bytes % 2);
const fork = (fields: object) => server.admin.forkRevision({ agent, config: { instructions: 'x', ...fields } });
const request = (input: unknown) => server.admin.requestRun({ agent, input });

async function report(field: 'steps' | 'output', value: unknown) {
  const { id: run, lease } = await server.admin.requestRun({ agent, claim: true });
  return field === 'steps'
    ? server.admin.recordSteps({ run, lease: lease!, steps: [value, value] })
    : server.admin.finishRun({ run, lease: lease!, outcome: 'completed', output: value });
}

test.each<[string, number, (size: number) => Promise<unknown>, number, string]>([
  [
    'a configuration',
    512 * KiB,
    (size) => fork({ instructions: sized(size - '{"instructions":}'.length) }),
    413,
    '512 KiB',
  ],
  ['an input', 512 * KiB, (size) => request(sized(size)), 413, '512 KiB'],
  ['a step', 512 * KiB, (size) => report('steps', sized(size)), 413, '512 KiB'],
  ['an output', 512 * KiB, (size) => report('output', sized(size)), 413, '512 KiB'],
  ['the depth of a configuration', 64, (size) => fork({ extra: { deep: nested(size - 2) } }), 422, '64'],
  ['the depth of an input', 64, (size) => request(nested(size)), 422, '64'],
  ['the depth of a step', 64, (size) => report('steps', nested(size)), 422, '64'],
  ['tools', 1000, (size) => fork({ tools: times(size, String) }), 422, '1000'],
  ['files', 1000, (size) => fork({ files: times(size, (name) => ({ name, file })) }), 422, '1000'],
  ['skills', 1000, (size) => fork({ skills: times(size, (name) => ({ name, instructions: '' })) }), 422, '1000'],
  ['criteria', 1000, (size) => fork({ criteria: times(size, (text) => ({ text })) }), 422, '1000'],
  ["a tool's name", 256, (size) => fork({ tools: ['𠮷'.repeat(size)] }), 422, '256'],
  ['an attached file', 10 * MiB, (size) => server.admin.uploadFile({ content: Buffer.alloc(size) }), 413, '10 MiB'],
  ['a page', 1000, (limit) => server.admin.listAgents({ limit }), 422, '1000'],
  ['a lease', 86_400, (leaseSeconds) => server.admin.requestRun({ agent, claim: true, leaseSeconds }), 422, '86400'],
])('%s may reach %i, and one more is refused with the limit', async (_, limit, send, status, named) => {
  await send(limit);
  expect(await refusal(send(limit + 1))).toMatchObject({ status, detail: expect.stringContaining(named) });
});

test('a body may reach 2 MiB', async () => {
  const send = (bytes: number) => server.http('POST', `/agents/${agent}/runs`, '{}'.padEnd(bytes));
  expect((await send(2 * MiB)).status).toBe(201);
  expect((await send(2 * MiB + 1)).body).toMatchObject({ status: 413, detail: expect.stringContaining('2 MiB') });
});

test('input far past a limit is refused briefly, and overflows nothing', async () => {
  const deep = `{"input": ${'['.repeat(500_000)}${']'.repeat(500_000)}}`;
  const unknown = Object.fromEntries(times(100_000, (name) => [name, 0]));
  const wrong = { config: { instructions: 'x', tools: Array(100_000).fill(0) } };
  for (const [path, body] of [
    ['runs', deep],
    ['runs', unknown],
    ['revisions', wrong],
    ['runs', { ['k'.repeat(MiB)]: 0 }],
  ]) {
    const answer = await server.http('POST', `/agents/${agent}/${path}`, body);
    expect(answer.status).toBe(422);
    expect(JSON.stringify(answer.body).length).toBeLessThan(MiB / 2);
  }
});

test('a page holds 100 items by default, and ends early past 8 MiB without losing any', async () => {
  const { admin } = server;
  await admin.createAgent({ name: 'paged', config: { instructions: 'x' } });
  await Promise.all(times(100, () => admin.forkRevision({ agent: 'paged' })));
  const first = await admin.listRevisions({ agent: 'paged' });
  expect(first.items).toHaveLength(100);
  expect(await admin.listRevisions({ agent: 'paged', cursor: first.next! })).toMatchObject({
    items: [{ number: 101 }],
    next: null,
  });

  const { id } = await admin.requestRun({ agent: 'paged', input: sized(512 * KiB) });
  await Promise.all(times(16, () => admin.requestRun({ agent: 'paged', replayOf: id })));
  const large = await admin.listRuns({ agent: 'paged' });
  const rest = await admin.listRuns({ agent: 'paged', cursor: large.next! });
  expect([large.items.length, rest.items.length, rest.next]).toEqual([15, 2, null]);
});
