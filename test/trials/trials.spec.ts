import { expect, test } from '@jest/globals';
import { copyOf, faultOf, signed, verify } from '../audit/forgery.js';
import { checked } from '../support/checked-client.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { agent, breaksOne, contains, done, draft, examples, execute, tryWith, withDraft } from './scene.js';

const server = useServer();
const editor = async () => checked(await server.member('ci', 'editor'));

test('an editor executes a trial through a restart, and the report names the break and what is removed', async () => {
  const ci = await editor();
  await withDraft(server.admin, { criteria: contains('o') }, {});
  const { id: trial } = await ci.startTrial({ ...draft, examples, execute: true });
  const first = (await ci.claimTrialRun({ trial }))!;
  expect(first).toMatchObject({ trial, revision: 1, writes: 'simulated', config: { instructions: 'Refund.' } });
  expect(await server.admin.claimRun()).toBeNull();
  await server.restart();
  await ci.finishRun({ run: first.id, lease: first.lease, outcome: 'completed', output: 'Done' });
  const usage = { model: 'gpt-4o', inputTokens: 100, outputTokens: 10 };
  await execute(ci, trial, (claim) => ({ ...breaksOne(claim), usage }));

  const report = await ci.getTrialReport({ trial });
  expect(report).toMatchObject({
    verdict: 'failed',
    runs: 10,
    executedBy: ['ci'],
    examples: [
      { name: 'one', result: 'broken', broke: [{ text: 'Says Done' }] },
      { name: 'two', result: 'unchanged' },
    ],
    removedCriteria: [{ text: 'Says o' }],
    measurements: { base: { runs: 2, usage: { inputTokens: 100 } }, candidate: { usage: { inputTokens: 200 } } },
  });
  expect(report.measurements.candidate.usage.cost).toBeGreaterThan(0);
  const evaluation = await ci.getRunEvaluation({ run: report.examples[0].rounds[3].candidate! });
  expect(evaluation.criteria).toMatchObject([{ text: 'Says Done', verdict: { passed: false } }]);
  expect((await ci.listEvaluations({ agent })).items).toMatchObject([{ runs: 0 }]);
});

test('a worker that waits is woken for a trial of past runs, which keep their variables', async () => {
  const { admin } = server;
  await withDraft(admin, { criteria: contains('Done') });
  const past = await admin.requestRun({ agent, input: 'Order 7', variables: { shop: 'North' }, claim: true });
  await admin.finishRun({ run: past.id, lease: past.lease!, outcome: 'completed' });
  const worker = await server.member('worker-1', 'worker');
  const waiting = worker.claimRun({ waitSeconds: 60 });
  const { id: trial } = await admin.startTrial(draft);
  for (const claim of [(await waiting)!, (await worker.claimRun())!]) {
    expect(claim).toMatchObject({ input: 'Order 7', variables: { shop: 'North' } });
    await worker.finishRun({ run: claim.id, lease: claim.lease, outcome: 'completed', output: 'Done' });
  }
  await until(async () =>
    expect(await admin.getTrial({ trial })).toMatchObject({ verdict: 'passed', executedBy: ['worker-1'] }),
  );
  expect((await admin.getTrialReport({ trial })).examples).toMatchObject([{ name: past.id, run: past.id }]);
});

test('under requireTrial the preview and the review show each trial, and the verifier finds a forgery', async () => {
  const { admin } = server;
  await admin.changePolicy({ requireTrial: true });
  await withDraft(admin);
  const ci = await editor();
  expect(await refusal(admin.activateRevision(draft))).toMatchObject({ status: 409, code: 'trial-required' });
  await tryWith(ci, breaksOne, { examples: [examples[0]] });
  await tryWith(ci, done);
  const seen = {
    trialRequired: expect.stringContaining('an operator'),
    trials: [
      { verdict: 'passed', size: 2, executedBy: ['ci'] },
      { verdict: 'failed', size: 1 },
    ],
  };
  expect(await admin.previewActivation(draft)).toMatchObject(seen);
  expect(await admin.getReview(draft)).toMatchObject(seen);
  await tryWith(admin, done);
  await admin.activateRevision(draft);

  const { events } = await copyOf(server);
  await verify(signed(events));
  const forged = async (type: string, at: number, data: object) => {
    const copy = structuredClone(events);
    Object.assign(copy.filter(({ entry }) => entry.type === type)[at].entry.data, data);
    return (await faultOf(verify(signed(copy)))).message;
  };
  expect(await forged('TrialStarted', 2, { byOperator: false })).toContain('without the trial');
  expect(await forged('TrialConcluded', 2, { verdict: 'incomplete' })).toContain('without the trial');
  expect(await forged('TrialStarted', 1, { byOperator: true })).toContain('as an operator');
  expect(await forged('TrialConcluded', 0, { verdict: 'passed' })).toContain('a break');
  expect(await forged('TrialConcluded', 1, { candidateHash: 'other' })).toContain('other hashes');
});

test("a rollout's completion needs the trial too, and the verifier holds it to that", async () => {
  const { admin } = server;
  await withDraft(admin);
  await admin.startRollout(draft);
  await admin.changePolicy({ requireTrial: true });
  expect((await admin.getRollout({ agent })).actions.complete.reason).toContain('No trial');
  expect((await admin.previewActivation(draft)).trialRequired).toContain('No trial');
  await tryWith(admin, done);
  await admin.completeRollout({ agent });

  const { events } = await copyOf(server);
  await verify(signed(events));
  events.find(({ entry }) => entry.type === 'TrialConcluded').entry.data.verdict = 'incomplete';
  expect((await faultOf(verify(signed(events)))).message).toContain('without the trial');
});

test('claims have their variables filled in, and a draft that requires another breaks the example', async () => {
  const { admin } = server;
  const base = { instructions: 'Serve {{shop}}.', variables: { shop: null } };
  await withDraft(admin, base, { ...base, variables: { shop: null, desk: null } });
  const seen = new Set();
  const program = (claim) => (seen.add(claim.instructions), done(claim));
  const report = await tryWith(admin, program, { examples: [{ ...examples[0], variables: { shop: 'North' } }] });
  expect([...seen]).toEqual(['Serve North.']);
  expect(report.examples).toMatchObject([{ result: 'broken', failed: 'candidate' }]);
});

test('a save during a trial changes neither what it runs nor that the log verifies, and is not released by it', async () => {
  const { admin } = server;
  await withDraft(admin);
  await admin.changePolicy({ requireTrial: true });
  const { id: trial } = await admin.startTrial({ ...draft, examples, execute: true });
  await admin.saveRevision({ ...draft, config: { instructions: 'Untried.' }, ifMatch: '2' });
  await execute(admin, trial, ({ config }) => ({ output: config!.instructions === 'Untried.' ? 'No' : 'Done' }));
  expect((await admin.getTrial({ trial })).verdict).toBe('passed');
  expect((await refusal(admin.activateRevision(draft))).code).toBe('trial-required');
  await verify(await copyOf(server));
});

test('a proposal is staged and tried in one step, and only its starter or an operator cancels the trial', async () => {
  const ci = await editor();
  await ci.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  const config = { instructions: 'Refund less.' };
  const { id: proposal } = await ci.proposeForAgent({ agent, instruction: 'Less', config });
  const { id: trial, ...started } = await ci.tryProposal({ proposal, examples });
  expect(started).toMatchObject({ proposal, candidate: { revision: 2 } });
  expect((await ci.previewApply({ proposal })).trials).toMatchObject([{ id: trial }]);
  expect((await refusal((await server.member('other', 'editor')).cancelTrial({ trial }))).status).toBe(403);
  await server.admin.createAgent({ name: 'elsewhere', config });
  const stranger = await server.member('stranger', 'operator', ['elsewhere']);
  for (const call of [stranger.cancelTrial, stranger.getTrial, stranger.getTrialReport, stranger.claimTrialRun])
    expect((await refusal(call({ trial }))).status).toBe(404);
  expect((await stranger.listTrials()).items).toEqual([]);
  expect(await ci.cancelTrial({ trial })).toMatchObject({ verdict: 'incomplete', reason: 'cancelled' });
});

test('the server abandons a trial that nobody executes', async () => {
  await withDraft(server.admin);
  await server.admin.changeSettings({ agent, patienceSeconds: 2 });
  const { id: trial } = await server.admin.startTrial({ ...draft, examples });
  await server.pass(2000);
  await until(async () => expect(await server.admin.getTrial({ trial })).toMatchObject({ reason: 'abandoned' }));
});

test('erasing a run erases the examples that were made from it and their runs, and the verdict stays', async () => {
  const { admin } = server;
  await withDraft(admin);
  const { id: run } = await admin.requestRun({ agent, input: 'Order 7' });
  await admin.interruptRun({ run });
  const made = [{ run, name: 'A-SECRET', input: 'A-SECRET', criteria: contains('A-SECRET') }];
  const { id: trial } = await tryWith(admin, ({ input }) => ({ output: input }), { examples: made });
  await admin.eraseContent({ run, reason: 'They asked' });
  expect(await admin.getTrialReport({ trial })).toMatchObject({ verdict: 'passed', examples: [{ name: run }] });
  expect(JSON.stringify(await server.events())).not.toContain('A-SECRET');
});

test('where source is hidden an editor cannot execute, and a worker can', async () => {
  const ci = await editor();
  await withDraft(ci);
  const { id: trial } = await ci.startTrial({ ...draft, examples, execute: true });
  await server.restart({ hideAgentSource: true });
  for (const call of [() => ci.claimTrialRun({ trial }), () => ci.startTrial({ ...draft, examples, execute: true })])
    expect(await refusal(call())).toMatchObject({ status: 409, code: 'source-hidden' });
  await ci.startTrial({ ...draft, examples });
  expect(await server.admin.claimRun()).toMatchObject({ input: 'Order one', config: { instructions: 'Refund.' } });
});

test('too many examples, or a bad one, start nothing', async () => {
  await withDraft(server.admin);
  const why = async (sent: object[]) => (await refusal(server.admin.startTrial({ ...draft, examples: sent }))).detail;
  expect(await why(Array(10_001).fill({ input: 'x'.repeat(250) }))).toContain('up to 10,000 examples');
  expect(await why([{ name: 'empty' }])).toContain('needs an `input`');
  const criteria = [{ text: 'Matches', check: { kind: 'matches', pattern: '(' } }];
  expect(await why([examples[0], { input: 1, criteria }])).toContain('examples[1].criteria[0].check.pattern');
  expect((await refusal(server.admin.startTrial(draft))).detail).toContain('no past runs');
  expect((await server.admin.listTrials()).items).toEqual([]);
});
