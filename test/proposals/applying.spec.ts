import { beforeEach, expect, test } from '@jest/globals';
import { copyOf, faultOf, signed, verify } from '../audit/forgery.js';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'refunds';
const config = { instructions: 'Refund on request.', tools: ['Read'] };
const changed = { instructions: 'Check the order first.', tools: ['Read', 'Bash'] };
const instruction = 'It refunds too readily.';

beforeEach(async () => void (await server.admin.createAgent({ name: agent, config })));

const propose = async (client = server.admin, wanted = changed) =>
  (await client.proposeForAgent({ agent, instruction, config: wanted })).id;
const active = () => server.admin.getActiveRevision({ agent });

async function failedRun() {
  const { id, lease } = await server.admin.requestRun({ agent, input: 'Refund 7', claim: true });
  return server.admin.finishRun({ run: id, lease: lease!, outcome: 'failed' });
}

test('an outside change is shown, applied and restored, and stays linked', async () => {
  const run = await failedRun();
  const opened = await server.admin.proposeFromRun({ run: run.id, instruction, config: changed });
  expect(opened).toMatchObject({
    status: 'proposed',
    run: run.id,
    diff: [{ field: 'instructions' }, { field: 'tools' }],
    capabilityChanges: [{ field: 'tools', item: 'Bash', effect: 'widening' }],
    rounds: [{ message: instruction, model: null, outcome: 'change', config: changed }],
  });
  expect((await server.admin.listRevisions({ agent })).items).toHaveLength(1);

  const proposal = opened.id;
  expect(await server.admin.applyProposal({ proposal })).toMatchObject({ status: 'applied', revision: 2, previous: 1 });
  expect(await active()).toMatchObject({ number: 2, config: changed, proposal });
  expect(await server.appended(() => server.admin.applyProposal({ proposal }))).toEqual([]);
  expect(await server.admin.restoreProposal({ proposal })).toMatchObject({ status: 'restored', restoredBy: 'admin' });
  expect((await active()).number).toBe(1);
  expect((await server.admin.listProposals({ run: run.id })).items).toMatchObject([{ id: proposal, revision: 2 }]);
  expect(await server.admin.getRun({ run: run.id })).toEqual({
    ...run,
    erased: { input: false, output: false },
    actions: expect.any(Object),
  });
});

test('a run has one open proposal, and must have come far enough', async () => {
  const body = { run: (await failedRun()).id, instruction, config: changed };
  const { id: proposal } = await server.admin.proposeFromRun(body);
  expect(await refusal(server.admin.proposeFromRun(body))).toMatchObject({ code: 'proposal-open', proposal });
  await server.admin.discardProposal({ proposal });
  expect((await refusal(server.admin.applyProposal({ proposal }))).code).toBe('proposal-status');
  await server.admin.proposeFromRun(body);
  const { id: run } = await server.admin.requestRun({ agent });
  expect((await refusal(server.admin.proposeFromRun({ ...body, run }))).code).toBe('run-not-revisable');
});

test('a change that is unsound, empty or from a stale copy opens nothing', async () => {
  const codeOf = async (more: object) =>
    (await refusal(server.admin.proposeForAgent({ agent, instruction, ...more }))).code;
  expect(await codeOf({ config: { ...changed, queues: ['absent'] } })).toBe('invalid-configuration');
  expect(await codeOf({ config: changed, hash: 'earlier' })).toBe('source-changed');
  for (const more of [{}, { config }, { model: 'absent:model' }]) expect(await codeOf(more)).toBe('invalid');
  expect((await server.admin.listProposals()).items).toEqual([]);
});

test.each([0, 1])('of an apply and an activation that race, neither overwrites the other (order %i)', async (first) => {
  const proposal = await propose();
  await server.admin.forkRevision({ agent, config: { instructions: 'Newer work.' } });
  const calls = [
    () => server.admin.applyProposal({ proposal }),
    () => server.admin.activateRevision({ agent, revision: 2 }),
  ];
  const outcomes = await Promise.allSettled([calls[first](), calls[1 - first]()]);
  const refused = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason.problem.code] : []));
  const newerWon = (await active()).number === 2;
  expect(refused).toEqual([newerWon ? 'source-changed' : 'draft-outdated']);
});

test('once production has moved, a proposal is neither staged, applied nor restored', async () => {
  const [applied, late] = [await propose(), await propose(server.admin, { ...changed, tools: [] })];
  await server.admin.applyProposal({ proposal: applied });
  await server.admin.forkRevision({ agent, config: { instructions: 'Newer work.' }, activate: true });
  expect((await server.admin.getProposal({ proposal: late })).sourceChanged).toBe(true);
  expect((await refusal(server.admin.stageProposal({ proposal: late }))).code).toBe('source-changed');
  expect((await refusal(server.admin.applyProposal({ proposal: late }))).code).toBe('source-changed');
  expect((await refusal(server.admin.restoreProposal({ proposal: applied }))).code).toBe('active-changed');
  expect((await active()).number).toBe(3);
});

test('apply takes the change that was read, and nothing that was slipped in since', async () => {
  const proposal = await propose();
  await server.admin.stageProposal({ proposal });
  await server.admin.saveRevision({ agent, revision: 2, ifMatch: '2', config: { instructions: 'Slipped in.' } });
  const second = { instructions: 'Second thoughts.' };
  await server.admin.replyToProposal({ proposal, message: 'Rather this.', config: second });
  expect((await refusal(server.admin.applyProposal({ proposal, round: 1 }))).code).toBe('round-changed');
  await server.admin.applyProposal({ proposal, round: 2 });
  expect(await active()).toMatchObject({ number: 3, config: second });
});

test('activating its draft applies a proposal', async () => {
  const proposal = await propose();
  await server.admin.stageProposal({ proposal });
  await server.admin.activateRevision({ agent, revision: 2 });
  expect(await server.admin.getProposal({ proposal })).toMatchObject({ status: 'applied', restorable: true });
});

test('under required review it is staged, and none of its authors can approve it', async () => {
  await server.admin.changePolicy({ requireReview: true });
  const [author, reviewer] = [await server.member('ops-1', 'operator'), await server.member('ops-2', 'operator')];
  const proposal = await propose(author);
  expect(await server.admin.applyProposal({ proposal })).toMatchObject({ status: 'staged', awaitingReview: true });
  expect((await refusal(server.admin.applyProposal({ proposal }))).code).toBe('review-required');
  const approval = { agent, revision: 2, hash: (await server.admin.getRevision({ agent, revision: 2 })).hash };
  expect((await refusal(author.approveRevision(approval))).code).toBe('self-approval');
  await reviewer.approveRevision(approval);
  expect(await author.applyProposal({ proposal })).toMatchObject({ status: 'applied', revision: 2 });

  const { events } = await copyOf(server);
  events.find(({ entry }) => entry.type === 'RevisionApproved')!.entry.actor = 'ops-1';
  expect((await faultOf(verify(signed(events)))).message).toContain('ops-1 approved revision 2');
});

test("an editor cannot close another's proposal, and a scoped token does not see it", async () => {
  const proposal = await propose();
  const [editor, scoped] = [await server.member('editor-1', 'editor'), await server.member('ops-1', 'operator', ['x'])];
  expect((await refusal(editor.discardProposal({ proposal }))).status).toBe(403);
  expect((await refusal(scoped.getProposal({ proposal }))).status).toBe(404);
  expect((await refusal(scoped.applyProposal({ proposal }))).status).toBe(404);
  expect((await scoped.listProposals()).items).toEqual([]);
});

test('apply validates again, and is otherwise one commit', async () => {
  const proposal = await propose(server.admin, { ...changed, tools: [] });
  await server.admin.stageProposal({ proposal });
  await server.admin.changePolicy({ requireTool: true });
  expect((await refusal(server.admin.applyProposal({ proposal }))).code).toBe('invalid-configuration');

  const sound = await propose();
  const after = await server.head();
  await server.admin.applyProposal({ proposal: sound });
  const entries = (await server.events({ after })).map(({ entry }) => entry);
  expect(entries.map(({ type }) => type)).toEqual(expect.arrayContaining(['RevisionSaved', 'RevisionActivated']));
  expect(new Set(entries.map(({ command }) => command)).size).toBe(1);
});
