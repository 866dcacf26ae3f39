import { beforeEach, expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { askedApproval, eventually, HeldRun } from '../support/gateway.js';
import { refusal, useServer } from '../support/server.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const agent = 'refunds';
const config = {
  instructions: 'Help.',
  model: 'local:old',
  tools: ['crm.find_customer', 'crm.refund'],
  gates: ['crm.refund'],
  limits: { seconds: 100 },
};
const order = { order: 7 };
const start = () => HeldRun.of(server.admin.requestRun({ agent, claim: true }));
const statusOf = async ({ id }: HeldRun) => (await server.admin.getRun({ run: id })).status;

async function waiting(run: HeldRun, tool = 'crm.refund') {
  const answer = run.call(tool, order).catch((error) => error);
  return { run, answer, approval: await askedApproval(server.admin, run.id) };
}

beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config });
  await server.admin.promoteAgent({ agent });
});

test('a run that waits for approval while a new model is activated resumes on its pinned revision', async () => {
  const { admin } = server;
  const { run, answer, approval } = await waiting(await start());
  expect(await admin.getApproval({ approval })).toMatchObject({ tool: 'crm.refund', arguments: order });
  expect(await statusOf(run)).toBe('awaiting-approval');
  await admin.forkRevision({ agent, config: { instructions: 'Help.', model: 'local:new', tools: [] }, activate: true });
  expect(crm.calls()).toEqual([]);

  await admin.approveCall({ approval });
  expect(await answer).toMatchObject({ status: 'succeeded' });
  expect(await admin.getRun({ run: run.id })).toMatchObject({ status: 'running', revision: 1, hash: run.claim.hash });
  expect(await server.appended(() => admin.approveCall({ approval }))).toEqual([]);
  expect(crm.calls()).toMatchObject([{ name: 'refund', input: order }]);
  expect(await run.call('crm.refund', order)).toMatchObject({ repeat: true, text: 'refund is call 1' });
  void run.call('crm.refund', order, { key: 'on purpose' }).catch(() => {});
  expect(await askedApproval(admin, run.id)).not.toBe(approval);
});

test('a proposal can start from a run that waits for approval, and applying it leaves that run waiting', async () => {
  const { admin } = server;
  const { run, answer } = await waiting(await start());
  const before = await admin.getRun({ run: run.id });
  const { id } = await admin.proposeFromRun({ run: run.id, instruction: 'Ask less', config: { ...config, gates: [] } });
  await admin.applyProposal({ proposal: id });
  expect(await admin.getRun({ run: run.id })).toEqual(before);
  await admin.interruptRun({ run: run.id });
  await answer;
  expect(crm.calls()).toEqual([]);
});

test('a long wait turns into a stream of progress, which ends with the result', async () => {
  const run = await start();
  const onprogress = async () => server.admin.approveCall({ approval: await askedApproval(server.admin, run.id) });
  const result = await run.mcp.callTool({ name: 'crm.refund' }, undefined, { onprogress });
  expect(result.content).toMatchObject([{ text: 'refund is call 1' }]);
});

test('a denial tells the run why, and is final', async () => {
  const { answer, approval } = await waiting(await start());
  await server.admin.denyCall({ approval, reason: 'Too large' });
  expect(await answer).toMatchObject({ isError: true, text: expect.stringContaining('admin denied it: Too large') });
  expect((await refusal(server.admin.approveCall({ approval }))).code).toBe('approval-decided');
  expect(crm.calls()).toEqual([]);
});

test('only an operator who sees the agent decides', async () => {
  const { approval } = await waiting(await start());
  const [editor, stranger] = [
    await server.member('editor-1', 'editor'),
    await server.member('ops-2', 'operator', ['x']),
  ];
  expect((await refusal(editor.approveCall({ approval }))).status).toBe(403);
  expect((await refusal(stranger.approveCall({ approval }))).status).toBe(404);
  expect((await refusal(stranger.getApproval({ approval }))).status).toBe(404);
  expect((await stranger.listApprovals()).items).toEqual([]);
});

test('waiting costs neither the lease nor the seconds, which go on afterwards', async () => {
  const { admin, clock } = server;
  const run = await HeldRun.of(admin.requestRun({ agent, claim: true, leaseSeconds: 90 }));
  await clock.advance(80_000);
  const { answer, approval } = await waiting(run);
  await clock.advance(86_400_000);
  await admin.approveCall({ approval });
  expect(await answer).toMatchObject({ status: 'succeeded' });
  await clock.advance(19_000);
  expect(await statusOf(run)).toBe('running');
  await clock.advance(1000);
  await eventually(async () => (await statusOf(run)) === 'failed');
  expect(await admin.getRun({ run: run.id })).toMatchObject({ reason: 'limit-seconds' });
});

test('stop voids an approval, and releases its call unmade', async () => {
  const { answer, approval } = await waiting(await start());
  await server.admin.stopAgent({ agent });
  expect(await answer).toMatchObject({ isError: true, text: expect.stringContaining('its run has ended') });
  expect((await refusal(server.admin.approveCall({ approval }))).code).toBe('approval-voided');
  expect(crm.calls()).toEqual([]);
});

test('an approved call is simulated after a return to dry run, and the next does not ask', async () => {
  const { run, answer, approval } = await waiting(await start());
  await server.admin.returnToDryRun({ agent });
  await server.admin.approveCall({ approval });
  expect(await answer).toMatchObject({ status: 'simulated' });
  expect(await run.call('crm.refund')).toMatchObject({ status: 'simulated' });
  expect(crm.calls()).toEqual([]);
});

test('an approval outlives a restart, and calls that are sent again share its one write', async () => {
  const { run, answer, approval } = await waiting(await start());
  await server.restart();
  expect(await answer).toMatchObject({ code: 503 });
  const again = await HeldRun.of(run.claim, server.url);
  const answers = Promise.all([again.call('crm.refund', order), again.call('crm.refund', order)]);
  await again.mcp.ping();
  await server.admin.approveCall({ approval });
  expect(await answers).toMatchObject([{ text: 'refund is call 1' }, { text: 'refund is call 1' }]);
  expect((await server.admin.listApprovals()).items).toMatchObject([{ status: 'approved', call: expect.any(String) }]);
});

test('a call approved after its connection dropped is made when it is sent again, with those arguments only', async () => {
  const { run, approval } = await waiting(await start());
  await run.mcp.close();
  const again = await HeldRun.of(run.claim);
  await server.admin.approveCall({ approval });
  void again.call('crm.refund', { order: 8 }).catch(() => {});
  await askedApproval(server.admin, run.id);
  expect(await again.call('crm.refund', order)).toMatchObject({ text: 'refund is call 1' });
  expect(crm.calls()).toMatchObject([{ input: order }]);
});

test('an approval whose worker never returns is voided when the lease lapses', async () => {
  const { run, approval } = await waiting(await start());
  await server.restart();
  await server.clock.advance(600_000);
  await server.admin.approveCall({ approval });
  expect(await statusOf(run)).toBe('running');
  await server.clock.advance(60_000);
  await eventually(async () => (await statusOf(run)) === 'failed');
  expect(await server.admin.getApproval({ approval })).toMatchObject({ status: 'voided', decidedBy: 'admin' });
  expect(crm.calls()).toEqual([]);
});

test('a supervised test in dry run reads freely, and makes each approved write for real', async () => {
  const { admin } = server;
  await admin.returnToDryRun({ agent });
  const { number: revision } = await admin.forkRevision({ agent, config: { ...config, gates: [] } });
  const run = await HeldRun.of(admin.requestTestRun({ agent, revision, writes: 'supervised', claim: true }));
  expect(await run.call('crm.find_customer')).toMatchObject({ status: 'succeeded' });
  const { answer, approval } = await waiting(run);
  await admin.approveCall({ approval });
  expect(await answer).toMatchObject({ status: 'succeeded' });
  expect((await admin.listWrites()).items).toMatchObject([{ revision, approval }]);

  await admin.changePolicy({ requireReview: true });
  expect((await refusal(admin.requestTestRun({ agent, revision, writes: 'supervised' }))).code).toBe('review-required');
});
