import { expect, test } from '@jest/globals';
import { useNodes } from '../stores/nodes.js';
import { useCrm } from '../support/crm.js';
import { askedApproval, eventually, HeldRun } from '../support/gateway.js';
import { describeWithPostgres } from '../support/postgres.js';

const crm = useCrm();
const agent = 'refunds';
const tools = ['crm.refund'];

describeWithPostgres('two nodes', (cluster) => {
  const nodes = useNodes();

  test('share an approval and a write in flight, and give it up for lost only when its time has passed', async () => {
    const store = await cluster.createDatabase();
    const one = await nodes.start(store, { config: crm.config });
    await one.admin.createAgent({ name: agent, config: { instructions: 'Help.', tools, gates: tools } });
    await one.admin.promoteAgent({ agent });
    const other = await nodes.start(store, { config: crm.config });
    const run = await HeldRun.of(one.admin.requestRun({ agent, claim: true, leaseSeconds: 3600 }));
    const input = { behave: 'wait' };
    const answer = run.call('crm.refund', input);
    await other.admin.approveCall({ approval: await askedApproval(other.admin, run.id) });
    await eventually(() => crm.calls().length);

    const status = async () => (await other.admin.listWrites()).items[0].status;
    await other.restart();
    expect(await status()).toBe('in-flight');
    const again = (await HeldRun.of(run.claim, other.url)).call('crm.refund', input);
    await nodes.clock.advance(60_000);
    expect(await again).toMatchObject({ status: 'unknown' });

    crm.signal('release');
    expect(await answer).toMatchObject({ status: 'succeeded' });
    const repeated = await (await HeldRun.of(run.claim, other.url)).call('crm.refund', input);
    expect(repeated).toMatchObject({ status: 'succeeded', repeat: true });
    expect([await status(), crm.calls().length]).toEqual(['succeeded', 1]);
  });
});
