import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';

const server = useServer();
const agent = 'refunds';
beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Refund.' } }));

function report(fields: object = {}) {
  const now = new Date(server.clock.now()).toISOString();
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
});
