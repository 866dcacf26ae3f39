import { randomUUID } from 'node:crypto';
import { afterAll, expect, test } from '@jest/globals';
import { EsdbStandIn } from '../support/esdb.js';
import { useNodes } from './nodes.js';

const nodes = useNodes();
const store = await new EsdbStandIn().start();
afterAll(() => store.stop());

test("a batch whose entries pass EventStoreDB's 1 MiB is recorded whole, and another node knows its runs", async () => {
  const { admin } = await nodes.start(store.url);
  await admin.createAgent({ name: 'refunds', config: { instructions: 'Refund.' } });
  const usage = Array(50).fill({ model: 'm'.repeat(250), inputTokens: 1, outputTokens: 1 });
  const now = new Date().toISOString();
  const run = { agent: 'refunds', revision: 1, startedAt: now, endedAt: now, outcome: 'completed', usage };
  const runs = Array.from({ length: 80 }, () => ({ id: randomUUID(), ...run }));
  const other = await nodes.start(store.url);
  const answers = await Promise.all([admin, other.admin].map((client) => client.reportRuns({ runs })));
  expect(answers.map(({ items }) => [...new Set(items.map(({ result }) => result))]).sort()).toEqual([
    ['duplicate'],
    ['recorded'],
  ]);
  expect([...store.data.streams.keys()].some((name) => name.startsWith('revline.batch-'))).toBe(true);
  expect((await other.admin.listRuns({})).items).toHaveLength(80);
});
