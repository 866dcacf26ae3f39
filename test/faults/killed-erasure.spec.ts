import { randomUUID } from 'node:crypto';
import { afterAll, expect, test } from '@jest/globals';
import { Served } from '../support/cli.js';
import { everyByteUnder } from '../support/files.js';
import { until } from '../support/until.js';

const served = new Served();
const agent = 'refunds';
const MARK = 'zq-marker';
const RUNS = 1000;
afterAll(() => served.remove());

test('after kill -9 during the erasure of a person, the next start finishes it unasked', async () => {
  const { client } = await served.start();
  await client.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  const time = '2020-01-01T00:00:00Z';
  const report = (user: string) => ({
    ...{ id: randomUUID(), agent, revision: 1, startedAt: time, endedAt: time, outcome: 'completed' as const },
    ...{ user, input: `I am ${user}` },
  });
  await client.reportRuns({ runs: Array.from({ length: RUNS }, () => report(MARK)) });
  await client.reportRuns({ runs: [report('bob')] });

  // The first of its four commits of erased pieces.
  const erased = await client.streamEvents({ type: 'ContentErased', content: false });
  const asked = client.eraseContent({ user: MARK, reason: 'She asked' }).catch(() => undefined);
  await erased[Symbol.asyncIterator]().next();
  await served.stop('SIGKILL');
  await asked;

  const { client: again } = await served.start();
  await until(async () => expect((await again.listEvents({ type: 'ErasureFinished' })).items).not.toEqual([]));
  expect(everyByteUnder(served.data).includes(MARK)).toBe(false);
  expect((await again.getRecall({ agent, revision: 1 })).totals).toMatchObject({ runs: RUNS + 1, erased: RUNS });
  expect((await again.listRuns({ user: 'bob' })).items).toMatchObject([{ input: 'I am bob' }]);
});
