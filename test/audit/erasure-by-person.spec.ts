import { randomUUID } from 'node:crypto';
import { beforeEach, expect, jest, test } from '@jest/globals';
import { Refusal } from '#libs/domain/kernel/refusal';
import { Erasures } from '../../apps/server/platform/content/clearing.js';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { chat, exported, said, span } from '../traces/spans.js';
import { execute } from '../trials/scene.js';
import { copyOf, verify } from './forgery.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const { admin } = server;
const agent = 'refunds';
const MARK = 'zq-marker';
const user = `${MARK}-user`;
const reason = 'The customer asked';
const labels = { user, conversation: `${MARK}-talk`, tags: [MARK], variables: { name: MARK } };
const config = {
  instructions: 'Refund.',
  tools: ['crm.find_customer'],
  queues: ['inbox'],
  criteria: [{ text: 'Is kind', check: { kind: 'contains', text: 'Done' } as const }],
};
const criterionOf = async (run: string) => (await admin.getRunEvaluation({ run })).criteria[0]!.id;
const recalled = async () => (await admin.getRecall({ agent, revision: 1 })).totals;
const isLeft = async (text = MARK) => (await server.everyByte()).includes(text);
const now = () => new Date(server.clock.now()).toISOString();
const report = (more = {}) => ({
  ...{ id: randomUUID(), agent, revision: 1, outcome: 'completed' as const, startedAt: now(), endedAt: now() },
  ...{ input: MARK, output: MARK, steps: [MARK], ...labels, ...more },
});
const finish = ({ id, lease }: { id: string; lease?: string }) =>
  admin.finishRun({ run: id, lease: lease!, outcome: 'completed', output: MARK });
const sendSpans = (traceId: string, own = {}) => {
  const spans = [chat(2, [said('user', MARK)], [said('assistant', MARK)]), span(1, { 'user.id': user, ...own })];
  const body = exported(spans.map((each) => ({ ...each, traceId })));
  return server.http('POST', '/otlp/v1/traces', body, { 'content-type': 'application/json' });
};

beforeEach(async () => {
  await admin.createQueue({ name: 'inbox' });
  await admin.createAgent({ name: agent, config });
});

test('a person is in no byte afterwards, while figures, proofs and other people stay', async () => {
  await admin.changeSettings({ agent, recordFixtures: true });
  const held = await HeldRun.of(admin.requestRun({ agent, input: MARK, ...labels, claim: true }));
  const run = held.id;
  await held.call('crm.find_customer', { name: MARK });
  await admin.recordSteps({ ...held.report, steps: [MARK] });
  await finish(held.claim);
  await admin.evaluateRun({ run, verdicts: [{ criterion: await criterionOf(run), passed: false, reason: MARK }] });
  await admin.scoreRun({ run, name: 'helpful', value: false, comment: MARK });
  const own = { variables: { name: `${MARK} again` }, claim: true };
  const replay = await HeldRun.of(admin.requestTestRun({ agent, revision: 1, replayOf: run, fixtures: true, ...own }));
  await replay.call('crm.find_customer', { name: MARK });
  await finish(replay.claim);
  await finish(await admin.requestRun({ agent, replayOf: replay.id, claim: true }));
  await admin.proposeFromRun({ run, instruction: MARK, config: { ...config, instructions: MARK } });
  await admin.forkRevision({ agent, config: { ...config, instructions: 'Refund more.' } });
  const examples = [{ run }, { run, name: MARK, input: `${MARK} from a file` }];
  const { id: trial } = await admin.startTrial({ agent, revision: 2, examples, execute: true });
  await execute(admin, trial, () => ({ output: `Done, ${MARK}` }));
  await admin.createTrigger({ agent, kind: 'case', queue: 'inbox', inDryRun: true });
  for (const priority of [1, 2]) await admin.addCase({ queue: 'inbox', priority, input: MARK, ...labels });
  await finish((await admin.claimRun())!);
  const other = { ...report(), input: 'The same words', output: 'Done', steps: [], user: 'bob' };
  const bob = { ...other, conversation: 'his', tags: [], variables: {} };
  // The spans around an SDK's run are stored, and make no run of their own.
  await sendSpans('b'.repeat(32));
  await sendSpans('b'.repeat(32), { 'revline.run': randomUUID() });
  await admin.reportRuns({ runs: [report({ input: bob.input, traceId: 'b'.repeat(32) }), bob] });
  await sendSpans('a'.repeat(32));
  await server.pass(5000);
  await until(async () => expect((await admin.listRuns({ user })).items).toHaveLength(4));
  const figures = () => admin.getEvaluations({ agent, revision: 1 });
  await until(async () => expect((await figures()).evaluated).toBe(6));
  const size = (await server.head()) + 1;
  const proofsAndFigures = async () => [await admin.getInclusionProof({ position: 20, size }), await figures()];
  const before = await proofsAndFigures();

  expect(await admin.eraseContent({ user, reason })).toMatchObject({ runs: 10, inUse: [], sharedWith: [] });
  expect(await isLeft()).toBe(false);
  expect(await proofsAndFigures()).toEqual(before);
  expect(await recalled()).toMatchObject({ runs: 6, erased: 5 });
  await verify(await copyOf(server));
  for (const filter of [{ user }, { conversation: labels.conversation }])
    expect((await admin.listRuns(filter)).items).toEqual([]);
  expect((await admin.listRuns({ user: 'bob' })).items).toMatchObject([{ input: bob.input }]);
  expect(await admin.claimRun()).toBeNull();
  expect(await admin.eraseContent({ user, reason })).toMatchObject({ runs: 0, pieces: 0, position: null });
});

test('what comes late is recorded without content, and a new run keeps its own', async () => {
  const [early, late] = [report(), report()];
  await admin.reportRuns({ runs: [early] });
  await server.pass(1000);
  await admin.eraseContent({ user, reason });
  await admin.reportRuns({ runs: [late] });
  for (const { id: run } of [early, late]) {
    await admin.scoreRun({ run, name: 'helpful', value: true, comment: MARK });
    await admin.evaluateRun({ run, verdicts: [{ criterion: await criterionOf(run), passed: false, reason: MARK }] });
  }
  expect(await isLeft()).toBe(false);
  expect(await admin.getRun({ run: late.id })).toMatchObject({ user: null, input: null, erased: { input: true } });
  const examples = [{ run: early.id, input: MARK }];
  expect((await refusal(admin.startTrial({ agent, revision: 1, examples }))).code).toBe('content-erased');

  await sendSpans('a'.repeat(32));
  expect(await isLeft()).toBe(false);
  await server.pass(5000);
  await until(async () => expect(await recalled()).toMatchObject({ runs: 3, erased: 3 }));
  expect(await isLeft()).toBe(false);
  await verify(await copyOf(server));
  await admin.reportRuns({ runs: [report()] });
  expect((await admin.listRuns({ user })).items).toMatchObject([{ input: MARK }]);
});

test('what is in use is named, and goes when its use ends', async () => {
  const { conversation } = labels;
  const schedule = await admin.createSchedule({ agent, cron: '* * * * *', input: MARK, conversation });
  await server.pass(60_000);
  await finish(await until(async () => (await admin.claimRun()) ?? Promise.reject(new Error('No tick'))));
  const open = await admin.requestRun({ agent, input: MARK, conversation, claim: true });
  const { inUse } = await admin.eraseContent({ conversation, reason });
  expect(inUse!.map(({ id }) => id).sort()).toEqual([schedule.id, open.id].sort());
  expect((await admin.listRuns({ conversation })).items).toEqual([]);
  expect((await admin.getRun({ run: open.id })).input).toBe(MARK);

  await finish(open);
  await admin.removeSchedule({ agent, schedule: schedule.id });
  await until(async () => expect(await isLeft()).toBe(false));
});

test('an erasure of many runs that is cut short is finished after a restart', async () => {
  await admin.reportRuns({ runs: Array.from({ length: 260 }, () => report({ outcome: 'failed' })) });
  const { clear } = Erasures.prototype;
  let calls = 0;
  const failing = jest.spyOn(Erasures.prototype, 'clear').mockImplementation(function (this: Erasures, wait) {
    return ++calls > 2
      ? Promise.reject(new Refusal('erasure-unfinished', 'The store is busy.'))
      : clear.call(this, wait);
  });
  expect((await refusal(admin.eraseContent({ user, reason }))).code).toBe('erasure-unfinished');
  failing.mockRestore();
  await server.restart();
  expect(await isLeft()).toBe(true);
  await server.pass(5000);
  await until(async () => expect(await isLeft()).toBe(false));
});

test('a legal hold refuses it, and only an admin sets a hold or a period', async () => {
  await admin.reportRuns({ runs: [report()] });
  const operator = await server.member('olga', 'operator');
  for (const change of [{ legalHold: false }, { retainRunContentDays: 1 }])
    expect((await refusal(operator.changeSettings({ agent, ...change }))).code).toBe('forbidden');
  await admin.changeSettings({ agent, legalHold: true });
  expect(await refusal(admin.eraseContent({ user, reason }))).toMatchObject({ status: 409, code: 'legal-hold' });
  expect(await admin.eraseContent({ user: 'nobody', reason })).toMatchObject({ runs: 0 });
  expect((await refusal(admin.eraseContent({ user, positions: [3], reason }))).code).toBe('invalid');
  expect((await admin.listRuns({ user })).items).toMatchObject([{ input: MARK }]);
});
