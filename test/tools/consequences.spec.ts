import { beforeEach, expect, test } from '@jest/globals';
import { copyOf, faultOf, signed, verify } from '../audit/forgery.js';
import { useCrm } from '../support/crm.js';
import { eventually, HeldRun } from '../support/gateway.js';
import { useServer } from '../support/server.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const agent = 'refunds';
let run: HeldRun;

/** A case's run makes one real write, and has the next simulated by a return to dry run. */
beforeEach(async () => {
  const { admin } = server;
  const criteria = [{ text: 'Refunds', check: { kind: 'tool-called' as const, tool: 'crm.refund' } }];
  await admin.createQueue({ name: 'orders' });
  await admin.createAgent({
    name: agent,
    config: { instructions: 'Help.', tools: ['crm.refund'], queues: ['orders'], criteria },
  });
  await admin.createTrigger({ agent, kind: 'case', queue: 'orders' });
  await admin.promoteAgent({ agent });
  await admin.addCase({ queue: 'orders', input: 7 });
  run = await HeldRun.of(admin.claimRun());
  await run.call('crm.refund');
  await admin.returnToDryRun({ agent });
  await run.call('crm.refund', { order: 2 });
  await admin.finishRun({ ...run.report, outcome: 'completed' });
});

test('the case is held, a check sees the calls, and the post-mortem has the real write', async () => {
  const { admin } = server;
  expect((await admin.listCases({ queue: 'orders' })).items).toMatchObject([{ status: 'held' }]);
  const { entry } = await eventually(async () => (await server.events({ type: 'RunEvaluated' }))[0]);
  expect(entry.data.verdicts).toMatchObject([{ passed: true }]);
  expect((await admin.getPostmortem({ agent })).writes).toMatchObject([{ run: run.id, status: 'succeeded' }]);
  expect(await admin.getPostmortemMarkdown({ agent })).toMatch(/## Real writes[^#]*refund \| succeeded/);
});

test('an export with a real write in dry run does not verify, even if signed anew', async () => {
  const { events } = await copyOf(server);
  await verify(signed(events));
  const { entry } = events.findLast(({ entry }) => entry.type === 'ToolCalled')!;
  entry.data.handling = 'real';
  const fault = { position: entry.position, message: expect.stringContaining('wrote for real') };
  expect(await faultOf(verify(signed(events)))).toEqual(fault);
  entry.data.effect = 'read';
  expect(await faultOf(verify(signed(events)))).toEqual(fault);
  entry.data.revision = 2;
  expect((await faultOf(verify(signed(events)))).message).toContain('another agent or revision');
});

test("with no transcript, a check counts the gateway's simulated call, and neither a refused one nor none", async () => {
  const { admin } = server;
  const tools = ['crm.refund', 'crm.delete_customer', 'crm.find_customer'];
  const criteria = tools.map((tool) => ({ text: tool, check: { kind: 'tool-called' as const, tool } }));
  const config = { instructions: 'Help.', tools: ['crm.refund', 'crm.find_customer'], criteria };
  await admin.createAgent({ name: 'checked', config });
  const held = await HeldRun.of(admin.requestRun({ agent: 'checked', claim: true }));
  expect([await held.call(tools[0]), await held.call(tools[1])]).toMatchObject([
    { status: 'simulated' },
    { status: 'refused' },
  ]);
  await admin.finishRun({ ...held.report, outcome: 'completed' });
  const { entry } = await eventually(async () => (await server.events({ run: held.id, type: 'RunEvaluated' }))[0]);
  expect(entry.data.verdicts).toMatchObject([{ passed: true }, { passed: false }, { passed: false }]);
});
