import { expect, test } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { checked } from '../support/checked-client.js';
import { useCrm } from '../support/crm.js';
import { askedApproval, HeldRun } from '../support/gateway.js';
import { agent, CITES, eventually, JudgedAgent, times } from '../support/judged-agent.js';
import { useServer } from '../support/server.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const support = new JudgedAgent(() => server.admin);

async function kinds(client: Client = server.admin, asOf?: number) {
  const { items } = await checked(client).getAttention({ asOf });
  return items.map(({ kind, mayAct }) => (mayAct ? kind : `(${kind})`));
}

test('a refused rollback is listed until production moves', async () => {
  await support.create([CITES]);
  await support.judgedRuns(10);
  await support.change([CITES], true);
  const runs = await times(8, () => support.start());
  await support.api.promoteAgent({ agent });
  await support.api.changePolicy({ requireReview: true });
  await times(8, (at) => support.finish(runs[at], 'failed'));
  expect(await eventually(kinds, ({ length }) => length)).toEqual(['rollback-refused']);
  expect((await support.api.getAttention({})).items[0]).toMatchObject({
    agent,
    id: '2',
    summary: expect.stringMatching(/refused.*approv/),
  });
  expect(await kinds(await server.member('other', 'operator', ['other']))).toEqual([]);

  await support.api.changePolicy({ requireReview: false });
  await support.api.rollBack({ agent });
  expect(await kinds()).toEqual([]);
  await support.api.rollBack({ agent, to: 2 });
  expect(await kinds()).toEqual([]);
});

test('what waits is listed within scopes and roles, and goes when it is dealt with', async () => {
  const { admin } = server;
  const tools = ['crm.refund', 'crm.find_customer'];
  const config = { instructions: 'Refund.', tools, gates: ['crm.find_customer'] };
  await admin.createQueue({ name: 'orders' });
  await admin.createQueue({ name: 'mail' });
  await admin.createAgent({ name: agent, config: { ...config, queues: ['orders', 'mail'] } });
  await admin.promoteAgent({ agent });
  const { id: trigger } = await admin.createTrigger({ agent, kind: 'case', queue: 'orders' });
  const { id: held } = await admin.addCase({ queue: 'orders', input: 7 });
  await admin.interruptRun({ run: (await admin.claimRun({}))!.id });
  await admin.forkRevision({ agent, config: { ...config, queues: ['mail'] }, activate: true });

  const run = await HeldRun.of(admin.requestRun({ agent, claim: true }));
  const { id: call = '' } = await run.call('crm.refund', { behave: 'die' });
  const gated = run.call('crm.find_customer');
  const approval = await askedApproval(admin, run.id);
  const editor = await server.member('editor-1', 'editor');
  const { id: proposal } = await editor.proposeForAgent({ agent, instruction: 'Less.', config });
  await admin.forkRevision({ agent });
  const { number: revision, hash } = await admin.forkRevision({ agent, config });
  await admin.changePolicy({ requireReview: true });

  const all = ['unknown-write', 'approval', 'held-cases', 'trigger-off', '(review)', 'proposal'];
  expect(await kinds()).toEqual(all);
  expect((await kinds(editor)).filter((kind) => !kind.startsWith('('))).toEqual(['proposal']);
  expect(await kinds(await server.member('other', 'operator', ['other']))).toEqual([]);
  const scoped = await server.member('ops-1', 'operator', [agent]);
  expect(await kinds(scoped)).toEqual(['unknown-write', 'approval', 'trigger-off', 'review', 'proposal']);
  const before = (await server.events({})).at(-1)!.entry.position;

  await scoped.settleWrite({ call, outcome: 'failed' });
  await scoped.denyCall({ approval });
  await gated;
  await admin.reopenCase({ queue: 'orders', case: held });
  await scoped.removeTrigger({ agent, trigger });
  await scoped.approveRevision({ agent, revision, hash });
  await editor.discardProposal({ proposal });
  expect(await kinds()).toEqual([]);
  expect(await kinds(admin, before)).toEqual(all);
  await run.mcp.close();
});
