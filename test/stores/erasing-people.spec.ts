import { randomUUID } from 'node:crypto';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { EsdbStandIn } from '../support/esdb.js';
import { describeWithPostgres } from '../support/postgres.js';
import { useNodes } from './nodes.js';

const agent = 'refunds';

function erasingOn(newStore: () => Promise<string>) {
  const nodes = useNodes();

  test('both erase a user at once, and neither serves them or stores their late report', async () => {
    const store = await newStore();
    const both = [await nodes.start(store), await nodes.start(store)];
    const [one, other] = both.map(({ admin }) => admin);
    await one.createAgent({ name: agent, config: { instructions: 'Refund.' } });
    const times = { startedAt: '2027-01-01T00:00:00Z', endedAt: '2027-01-01T00:00:01Z' };
    const report = () => ({ id: randomUUID(), agent, revision: 1, outcome: 'completed' as const, ...times });
    const runs = [report(), report()].map((run) => ({ ...run, user: 'ann', input: 'Order 1001' }));
    await one.reportRuns({ runs: runs.slice(0, 1) });
    expect((await other.getRun({ run: runs[0].id })).input).toBe('Order 1001');

    await Promise.all([one, other].map((client) => client.eraseContent({ user: 'ann', reason: 'She asked' })));
    await other.reportRuns({ runs: runs.slice(1) });
    for (const client of [one, other])
      for (const { id: run } of runs) expect(await client.getRun({ run })).toMatchObject({ input: null, user: null });
  });
}

describeWithPostgres('two nodes on PostgreSQL', (cluster) => erasingOn(() => cluster.createDatabase()));

describe('two nodes on a stand-in for EventStoreDB', () => {
  let server: EsdbStandIn;
  beforeEach(async () => void (server = await new EsdbStandIn().start()));
  erasingOn(async () => server.url);
  afterEach(() => server.stop());
});
