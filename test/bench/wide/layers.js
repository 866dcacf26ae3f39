// What is laid over a history. Each layer writes through the API, and gives the names and ids of what it made.
import { randomBytes } from 'node:crypto';
import { LIMITS } from '#libs/configuration/limits';
import { configuration } from '../harness/history.js';
import { scaled } from '../harness/settings.js';
import { criteria, examples, instructions, PAID, prose, report, times, transcript } from './inputs.js';
import { callTool } from './protocols.js';

/** Sends so many requests, 32 at a time. */
export async function many(count, send) {
  const answers = [];
  let next = 0;
  const repeat = async () => {
    for (let index; (index = next++) < count;) answers[index] = await send(index);
  };
  await Promise.all(times(32, repeat));
  return answers;
}

export async function reportAll(client, runs) {
  for (let first = 0; first < runs.length; first += 100) {
    const { items } = await client.reportRuns({ runs: runs.slice(first, first + 100) });
    const refused = items.find(({ result }) => result !== 'recorded');
    if (refused) throw new Error(refused.detail);
  }
  return runs.map(({ id }) => id);
}

/** Many agents, each with a run and a trigger, and one in ten with an open proposal. And many members. */
async function crowd(client) {
  const agents = times(scaled(1500), (index) => `crowd-${index}`);
  const config = (change) => ({ ...configuration(change), criteria: [PAID] });
  await many(agents.length, async (index) => {
    const agent = agents[index];
    await client.createAgent({ name: agent, config: config(index) });
    await client.createTrigger({ agent, kind: 'webhook' });
    if (index % 10 === 0) await client.proposeForAgent({ agent, instruction: 'Be brief.', config: config(-1) });
  });
  await reportAll(
    client,
    agents.map((agent, index) => report(agent, 1, index)),
  );
  await many(scaled(1000), (index) => client.addMember({ name: `member-${index}`, role: 'editor' }));
  const { token } = await client.addMember({ name: 'scoped', role: 'operator', agents: agents.slice(-1000) });
  return { agents, scopedToken: token };
}

/** Thousands of revisions that each changed a line and ran once. The last was rolled back. */
async function veteran(client) {
  const [agent, revisions] = ['veteran', scaled(2000) + 2];
  const config = (edits) => ({ instructions: `Be brief.\n${instructions(100, edits)}`, criteria: [PAID] });
  await client.createAgent({ name: agent, config: config(0) });
  const runs = [];
  for (let edits = 1; edits < revisions; edits++) {
    const { number } = await client.forkRevision({ agent, config: config(edits), activate: true });
    runs.push(report(agent, number, edits));
  }
  await reportAll(client, runs);
  await client.rollBack({ agent });
  return { agent, revisions };
}

export const wordyConfig = (edits) => ({ instructions: instructions(scaled(6000), edits, 20) });

/** Instructions near the limit, with 20 revisions, a draft that rewrites all of them, and a proposal of ten rounds. */
async function wordy(client) {
  const agent = 'wordy';
  await client.createAgent({ name: agent, config: wordyConfig(0) });
  for (let edits = 1; edits < 20; edits++)
    await client.forkRevision({ agent, config: wordyConfig(edits), activate: true });
  const { number: draft } = await client.forkRevision({ agent, config: wordyConfig(20) });
  const { number: rewrite } = await client.forkRevision({ agent, config: wordyConfig(300) });
  const { id: proposal } = await client.proposeForAgent({ agent, instruction: 'Mend it.', config: wordyConfig(21) });
  for (let round = 2; round <= 10; round++)
    await client.replyToProposal({ proposal, message: 'And more.', config: wordyConfig(20 + round) });
  return { agent, draft, rewrite, proposal };
}

/** Two revisions of 300 criteria, and runs with a verdict on each and with scores. */
async function strict(client) {
  const agent = 'strict';
  const config = (change) => ({ ...configuration(change), criteria: criteria(scaled(300)) });
  await client.createAgent({ name: agent, config: config(0) });
  let runs;
  for (const revision of [1, 2]) {
    if (revision === 2) await client.forkRevision({ agent, config: config(1), activate: true, guard: true });
    const ids = (await client.getActiveRevision({ agent })).config.criteria.map(({ id }) => id);
    const completed = (index) => report(agent, revision, index, { outcome: 'completed' });
    runs = await reportAll(client, times(scaled(100), completed));
    await many(runs.length, async (index) => {
      const verdicts = ids.map((criterion, at) => ({ criterion, passed: at !== index * 5 }));
      await client.evaluateRun({ run: runs[index], verdicts });
      for (let score = 0; score < 5; score++)
        await client.scoreRun({ run: runs[index], name: `score-${(index + score) % LIMITS.scoreNames}`, value: index });
    });
  }
  return { agent, run: runs[0] };
}

/** A revision that was withdrawn after thousands of runs with transcripts. Half are turns of one conversation. */
async function chat(client) {
  const [agent, conversation] = ['chat', 'the long one'];
  const calm = { text: 'Does not shout', check: { kind: 'not-contains', text: '!' } };
  const config = (change) => ({ ...configuration(change), criteria: change ? [PAID, calm] : [PAID] });
  await client.createAgent({ name: agent, config: config(0) });
  await client.promoteAgent({ agent });
  const turn = (revision) => (index) =>
    report(agent, revision, index, {
      ...(index % 2 ? { conversation, user: 'regular' } : { conversation: `talk ${index}`, user: `user ${index}` }),
      tags: ['all', ...times(index % 50 === 0 ? LIMITS.tags - 1 : 2, (tag) => `tag ${(index * 20 + tag) % 5000}`)],
      steps: transcript(6, 200, index),
    });
  await reportAll(client, times(scaled(500), turn(1)));
  await client.forkRevision({ agent, config: config(1), activate: true });
  const runs = await reportAll(client, times(scaled(6000), turn(2)));
  await client.rollBack({ agent });
  return { agent, revision: 2, conversation, user: 'regular', tag: 'all', run: runs[1] };
}

export const DAY = 86_400_000;

/** A month of runs from another system, reported afterwards and in no order. */
async function late(client) {
  const [agent, count, now] = ['late', scaled(30_000), Date.now()];
  await client.createAgent({ name: agent, config: configuration() });
  function past(index) {
    const time = new Date(now - 2 * DAY - (((index * 7919) % count) * 28 * DAY) / count).toISOString();
    return report(agent, 1, index, { startedAt: time, endedAt: time, tags: ['all'] });
  }
  await reportAll(client, times(count, past));
  return { agent };
}

/** A run of thousands of steps, one of steps near the limit, and the largest file. */
async function bulky(client) {
  const agent = 'bulky';
  const { id: file } = await client.uploadFile({ content: randomBytes(scaled(LIMITS.fileBytes)) });
  const config = { ...configuration(), files: [{ name: 'rates.bin', file }], criteria: [PAID] };
  await client.createAgent({ name: agent, config });
  await client.promoteAgent({ agent });
  async function runOf(requests, stepCount, stepLength) {
    const { id: run, lease } = await client.requestRun({ agent, input: prose(1, stepLength), claim: true });
    for (let index = 0; index < requests; index++)
      await client.recordSteps({ run, lease, steps: transcript(stepCount, stepLength, index * stepCount) });
    await client.finishRun({ run, lease, outcome: 'completed', output: prose(2, stepLength) });
    return run;
  }
  return { agent, file, longRun: await runOf(scaled(10), 501, 1500), heavyRun: await runOf(scaled(10), 3, 400_000) };
}

/** A queue of thousands of cases. A revision that is now inactive handled some, with a real write for each. */
async function desk(client) {
  const [agent, queue] = ['desk', 'inbox'];
  const config = (change) => ({ ...configuration(change), tools: ['shop.find_order', 'shop.refund'], queues: [queue] });
  await client.createQueue({ name: queue });
  await client.createAgent({ name: agent, config: config(0) });
  await client.acknowledgeTools({ agent, tools: ['shop.refund'] });
  await client.promoteAgent({ agent });
  const { id: trigger } = await client.createTrigger({ agent, kind: 'case', queue });
  await many(scaled(3000), (index) => client.addCase({ queue, input: prose(index, 300), tags: ['all'] }));
  const [{ id: run, case: handled }] = await many(scaled(300), async () => {
    const claim = await client.claimRun({ agents: [agent] });
    await callTool(claim.gateway, 'shop.refund', { order: 2001 });
    return client.finishRun({ run: claim.id, lease: claim.lease, outcome: 'completed' });
  });
  await client.forkRevision({ agent, config: config(1), activate: true });
  await many(scaled(200), (index) => client.createSchedule({ agent, cron: `${index % 60} 3 29 2 *` }));
  return { agent, queue, trigger, run, case: handled };
}

/** Executes a trial with an instant program, until it concludes. */
export async function execute(client, trial) {
  async function work() {
    for (;;) {
      const claim = await client.claimTrialRun({ trial, waitSeconds: 20 });
      if (!claim) continue;
      const held = { run: claim.id, lease: claim.lease };
      await client.recordSteps({ ...held, steps: transcript(3, 200) });
      await client.finishRun({ ...held, outcome: 'completed', output: `Paid ${claim.input}` });
    }
  }
  const untilConcluded = (error) => error.problem?.code === 'trial-concluded' || Promise.reject(error);
  await Promise.all(times(16, () => work().catch(untilConcluded)));
}

/** A draft that passed a trial of many examples, and whose rollout has counted thousands of runs. */
async function tried(client) {
  const agent = 'tried';
  const config = (change) => ({ ...configuration(change), criteria: [PAID] });
  await client.createAgent({ name: agent, config: config(0) });
  const draft = { agent, revision: (await client.forkRevision({ agent, config: config(1) })).number };
  const { id: trial } = await client.startTrial({ ...draft, examples: examples(scaled(1000)), execute: true });
  await execute(client, trial);
  await client.startRollout({ ...draft, phases: [{ percent: 50 }], settleSeconds: 0 });
  await many(scaled(1000), async () => {
    const { id: run, lease } = await client.requestRun({ agent, claim: true });
    await client.finishRun({ run, lease, outcome: 'completed', output: 'Paid.' });
  });
  return { ...draft, trial };
}

export const LAYERS = { crowd, veteran, wordy, strict, chat, late, bulky, desk, tried };
