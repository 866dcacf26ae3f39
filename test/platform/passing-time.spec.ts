import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { FaultyStore } from '../support/faulty-store.js';
import { useServer } from '../support/server.js';

const store = new FaultyStore();
const server = useServer({ store: store.open });

test('when a test passes time, what is due is done, however slow the store', async () => {
  await server.admin.createAgent({ name: 'invoices', config: { instructions: 'Pay.' } });
  const { id } = await server.admin.requestRun({ agent: 'invoices', input: 'order 7' });
  store.faults.append = (real) => sleep(200).then(real);
  await server.pass(3_600_000);
  expect((await server.admin.getRun({ run: id })).status).toBe('expired');
});
