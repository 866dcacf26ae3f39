import { expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';

test('a group of runs is a set of sources, which a source narrows', async () => {
  const { admin } = server;
  await admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
  await admin.requestTestRun({ agent, revision: 1 });
  await admin.requestRun({ agent, claim: true });
  const sources = async (filter: Parameters<typeof admin.listRuns>[0]) =>
    (await admin.listRuns(filter)).items.map(({ source }) => source);

  expect(await sources({ agent, revision: 1 })).toEqual(['test', 'api']);
  expect(await sources({ group: 'production' })).toEqual(['api']);
  expect(await sources({ group: 'test', agent })).toEqual(['test']);
  expect(await sources({ group: 'test', source: 'api' })).toEqual([]);
  expect(await sources({ group: 'internal' })).toEqual([]);
});
