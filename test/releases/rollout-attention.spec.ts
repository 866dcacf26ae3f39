import { expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';
import { until } from '../support/until.js';

const server = useServer();
const agent = 'support';
const attention = async () => (await server.admin.getAttention({})).items.map(({ kind, id }) => `${kind} ${id}`);

async function work(outcomeOn: (revision: number) => 'completed' | 'failed') {
  const { id: run, lease, revision } = await server.admin.requestRun({ agent, claim: true });
  return server.admin.finishRun({ run, lease, outcome: outcomeOn(revision) });
}

test('a rollout needs a person while it waits for one, and once it has stopped by itself', async () => {
  await server.admin.createAgent({ name: agent, config: { instructions: 'One.' } });
  const before = await work(() => 'completed');
  await server.admin.forkRevision({ agent, config: { instructions: 'Two.' } });
  await server.admin.startRollout({ agent, revision: 2, phases: [{ percent: 50 }] });
  expect(await attention()).toEqual([]);

  const arms = new Map();
  while (arms.size < 2) {
    const { revision, arm } = await work(() => 'completed');
    arms.set(revision, arm);
  }
  expect([before.arm, arms.get(1), arms.get(2)]).toEqual([null, 'control', 'candidate']);
  await until(async () => expect(await attention()).toEqual(['rollout-waits 2']));
  expect((await server.admin.getRollout({ agent })).measures).toMatchObject([{ measure: 'failures', difference: 0 }]);

  await until(async () => {
    await Promise.all(Array.from({ length: 20 }, () => work((revision) => (revision === 2 ? 'failed' : 'completed'))));
    expect(await attention()).toEqual(['rollout-stopped 2']);
  });
  server.clock.skip(1000);
  await server.admin.forkRevision({ agent, from: 2 });
  expect(await attention()).toEqual([]);
});
