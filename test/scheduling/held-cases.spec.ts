import { expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { useServer } from '../support/server.js';
import { agent, queue, useBacklog } from './backlog.js';

const server = useServer({ config: useCrm().config });
const { add, read } = useBacklog(server);

test('a return to dry run holds the case whose write it simulated, and no other', async () => {
  const config = { instructions: 'Refund.', queues: [queue], tools: ['crm.refund'] };
  await server.admin.forkRevision({ agent, config, activate: true });
  const [done, undone] = [await add(), await add()];
  const [early, late] = [await HeldRun.of(server.admin.claimRun()), await HeldRun.of(server.admin.claimRun())];
  await early.call('crm.refund');
  await server.admin.returnToDryRun({ agent });
  await late.call('crm.refund');
  for (const { report } of [early, late]) await server.admin.finishRun({ ...report, outcome: 'completed' });

  expect((await read(done)).status).toBe('completed');
  expect(await read(undone)).toMatchObject({ status: 'held', heldFor: 'write-simulated' });
});
