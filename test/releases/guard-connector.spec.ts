import { expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { useServer } from '../support/server.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const agent = 'refunds';

test('a guard leaves out a run whose connector broke off in a call, and counts one that it answered with an error', async () => {
  const { admin } = server;
  const tools = ['crm.refund'];
  await admin.createAgent({ name: agent, config: { instructions: 'Help.', tools } });
  await admin.promoteAgent({ agent });
  await admin.forkRevision({ agent, config: { instructions: 'Help more.', tools }, activate: true, guard: true });
  for (const behave of ['throw', 'die']) {
    const run = await HeldRun.of(admin.requestRun({ agent, claim: true }));
    await run.call('crm.refund', { behave });
    await admin.finishRun({ ...run.report, outcome: 'failed' });
    await run.mcp.close();
    expect(await admin.getGuard({ agent })).toMatchObject({ leftOut: behave === 'die' ? 1 : 0 });
  }
});
