import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { useNodes } from '../stores/nodes.js';
import { EsdbStandIn } from '../support/esdb.js';
import { describeWithPostgres } from '../support/postgres.js';
import { breaksOne, draft, examples, execute, withDraft } from './scene.js';

function twoNodesOn(newStore: () => Promise<string>) {
  const nodes = useNodes();

  test('has each run once, and one conclusion', async () => {
    const store = await newStore();
    const [one, other] = [await nodes.start(store), await nodes.start(store)];
    await withDraft(one.admin);
    const { id: trial } = await one.admin.startTrial({ ...draft, examples, execute: true });
    await Promise.all([one, other].map(({ admin }) => execute(admin, trial, breaksOne)));
    expect(await other.admin.getTrialReport({ trial })).toMatchObject({ runs: 10, counts: { broken: 1 } });
    expect(await one.events({ type: 'TrialConcluded' })).toHaveLength(1);
  });
}

describeWithPostgres('a trial on two nodes of PostgreSQL', (cluster) => twoNodesOn(() => cluster.createDatabase()));

describe('a trial on two nodes of a stand-in for EventStoreDB', () => {
  let server: EsdbStandIn;
  beforeEach(async () => void (server = await new EsdbStandIn().start()));
  twoNodesOn(async () => server.url);
  afterEach(() => server.stop());
});
