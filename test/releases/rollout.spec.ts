import { createHash, randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { differenceText } from '#libs/wording/rollouts';
import { copyOf, faultOf, signed, verify } from '../audit/forgery.js';
import { agent, CITES, eventually, JudgedAgent, times } from '../support/judged-agent.js';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const support = new JudgedAgent(() => server.admin);
const config = { instructions: 'Help more.', criteria: [CITES] };

const bucketOf = (salt: string, unit: string) =>
  createHash('sha256').update(`${salt}:${unit}`).digest().readUInt32BE() % 10_000;

async function rollOut(plan: object = { phases: [{ percent: 50 }] }) {
  await support.create([CITES]);
  await support.api.forkRevision({ agent, config });
  return support.api.startRollout({ agent, revision: 2, ...plan });
}

/** So many reports on each arm at 50%, as an application that assigns by itself would send them. */
async function pairsOf(count: number, control: object, candidate: object, asConversations = false) {
  const { position, rollout } = await support.api.getRelease({ agent });
  const startedAt = new Date(server.clock.now()).toISOString();
  const runs = [];
  while (runs.length < 2 * count) {
    const [id, revision] = [randomUUID(), 1 + (runs.length % 2)];
    if (bucketOf(rollout.salt, id) < 5000 !== (revision === 2)) continue;
    const run = { id, agent, revision, position, startedAt, endedAt: startedAt, outcome: 'completed' };
    runs.push({ ...run, conversation: asConversations ? id : undefined, ...(revision === 2 ? candidate : control) });
  }
  return runs;
}

async function reportPairs(...pairs: Parameters<typeof pairsOf>) {
  const runs = await pairsOf(...pairs);
  await support.api.reportRuns({ runs });
  return runs;
}

const ended = () =>
  eventually(
    () => support.api.getRollout({ agent }),
    ({ status }) => status !== 'running',
  );

test('a broken candidate is stopped, and the rollout reads as it stood at any moment', async () => {
  const started = await rollOut();
  expect(started).toMatchObject({
    candidate: 2,
    control: 1,
    status: 'running',
    phase: 1,
    percent: 50,
    hold: 'no-data',
  });
  expect(await support.api.getRelease({ agent })).toMatchObject({
    active: { number: 1 },
    rollout: { id: started.id, salt: started.salt, percent: 50, candidate: { state: 'candidate', config } },
  });
  const second = await server.http('POST', `/agents/${agent}/revisions/2/rollout`);
  expect(second).toMatchObject({ status: 409, body: { code: 'rollout-running' } });
  const before = await server.head();

  await reportPairs(12, {}, { outcome: 'failed' });
  const stopped = await ended();
  expect(stopped).toMatchObject({
    status: 'stopped',
    comparison: 'worse',
    evidence: { measure: 'failures', baseline: { hits: 0 }, candidate: { hits: 12 } },
    verdict: expect.stringContaining('12 of 12 (100%) on the candidate, against 0 of 12 (0%) on the control'),
    actions: { complete: { allowed: false } },
  });
  expect(await support.api.getRelease({ agent })).toMatchObject({ active: { number: 1 }, rollout: null });
  expect(await refusal(support.api.rollBack({ agent, replaces: 1 }))).toMatchObject({ code: 'just-rolled-back' });
  expect(await support.api.getRollout({ agent, asOf: before })).toEqual(started);
  const { points } = await support.api.getRolloutSeries({ agent });
  expect(points.at(0)).toMatchObject({ units: 1 });
  expect(points.at(-1)).toMatchObject({ units: 24, measures: [{ difference: expect.closeTo(1, 0) }, {}, {}] });
  expect(points.at(-1).measures).toEqual(stopped.measures);
});

test.each([
  ['runs', 8, false],
  ['conversations, of which the good ones are still open', 16, true],
])('a stop after few %s shows a difference above zero', async (_units, pairs, asConversations) => {
  await rollOut();
  await reportPairs(pairs, {}, { outcome: 'failed' }, asConversations);
  const [failures] = (await ended()).measures;
  expect(failures.verdict).toBe('worse');
  expect(differenceText(failures)).toBe('+100 points (just above 0 to +100)');
  expect(failures.interval[0]).toBeGreaterThan(0);
});

test('the series ends as the rollout did, though its last units were all still open', async () => {
  await rollOut();
  const runs = await pairsOf(23, {}, { outcome: 'failed' }, true);
  await support.api.reportRuns({ runs: runs.toSorted((one, other) => other.revision - one.revision) });
  const { measures } = await ended();
  expect((await support.api.getRolloutSeries({ agent })).points.at(-1).measures).toEqual(measures);
});

test('a better candidate is called so, beside its cost and scores, and an editor may not complete it', async () => {
  await rollOut();
  const usage = (inputTokens: number) => ({ model: 'gpt-4o', inputTokens, outputTokens: 0 });
  const [, run] = await reportPairs(40, { outcome: 'failed', usage: usage(2000) }, { usage: usage(1000) });
  await support.api.scoreRun({ run: run.id, name: 'thumbs', value: true });
  const editor = await server.member('ed', 'editor');
  expect((await editor.getRollout({ agent })).actions.complete.allowed).toBe(false);

  const { measures, ...completed } = await support.api.completeRollout({ agent });
  expect(completed).toMatchObject({
    status: 'completed',
    comparison: 'better',
    figures: {
      control: { runs: 40, usage: { meanCost: 0.005 }, scores: [] },
      candidate: { runs: 40, usage: { meanCost: 0.0025 }, scores: [{ name: 'thumbs', mean: 1 }] },
    },
  });
  expect(measures[0].interval[1]).toBeLessThan(0);
  expect(await support.api.getRollout({ agent })).toEqual({ measures, ...completed });
  expect(await support.api.getAgent({ agent })).toMatchObject({ activeRevision: 2, candidateRevision: null });
});

test('conversations that waited through a restart meet their arms, settle, and complete the rollout', async () => {
  await support.create([]);
  await times(30, (at) => support.api.requestRun({ agent, conversation: `talk ${at}` }));
  const rollout = { phases: [{ percent: 50, runs: 1 }], settleSeconds: 30 };
  const pushed = await support.api.pushAgentFile({ agent, config: { instructions: 'Help more.' }, rollout });
  expect(pushed).toMatchObject({ result: 'rolling-out', rollout: { candidate: 2 } });
  await server.restart();

  for (const claim of await times(30, () => support.api.claimRun({}))) {
    expect(claim.revision).toBe(bucketOf(pushed.rollout.salt, claim.conversation) < 5000 ? 2 : 1);
    await support.finish(claim);
  }
  expect(await support.api.getRollout({ agent })).toMatchObject({ status: 'running' });
  await server.pass(30_000);
  expect(await ended()).toMatchObject({ status: 'completed', endedBy: '@rollout' });
});

test('more conversations than one commit takes settle at the same moment', async () => {
  await support.create([]);
  await support.api.pushAgentFile({
    agent,
    config,
    rollout: { phases: [{ percent: 50, runs: 251 }], settleSeconds: 0 },
  });
  await reportPairs(251, {}, {}, true);
  expect(await ended()).toMatchObject({ status: 'completed' });
});

test('a waiting application hears of each change of the share', async () => {
  await rollOut({});
  const path = `/agents/${agent}/release?waitSeconds=60`;
  const headers = { 'if-none-match': (await server.http('GET', path)).headers.get('etag') };
  const waiting = server.http('GET', path, undefined, headers);
  await support.api.advanceRollout({ agent });
  expect((await waiting).body.rollout.percent).toBe(25);
  expect(await support.api.rollBack({ agent })).toMatchObject({ number: 1, state: 'active' });
});

test('a proposal that is rolled out stays staged until its rollout completes', async () => {
  const { api } = support;
  await support.create([]);
  const { id: proposal } = await api.proposeForAgent({ agent, instruction: 'Help more.', config });
  const applied = await api.applyProposal({ proposal, rollout: true });
  expect(applied).toMatchObject({ status: 'staged', rollout: { candidate: 2, status: 'running' } });
  expect(await server.appended(() => api.applyProposal({ proposal, rollout: true }))).toEqual([]);
  await api.completeRollout({ agent });
  expect(await api.getProposal({ proposal })).toMatchObject({ status: 'applied', revision: 2, previous: 1 });
});

test('a plan whose share falls, or is no share, is refused', async () => {
  await support.create([]);
  await support.api.forkRevision({ agent });
  for (const percents of [[50, 10], [0], [100], []]) {
    const phases = percents.map((percent) => ({ percent }));
    expect((await server.http('POST', `/agents/${agent}/revisions/2/rollout`, { phases })).status).toBe(422);
  }
});

test('verify recomputes each assignment that it can read, and fails only those that the server made or counted', async () => {
  await rollOut();
  const runs = await times(3, async (at) =>
    support.finish(await support.api.requestRun({ agent, claim: true, conversation: at ? `talk ${at}` : undefined })),
  );
  const [right] = await reportPairs(1, {}, {});
  const [wrong] = await reportPairs(1, { revision: 2 }, { revision: 1 });
  for (const [run, counted] of [
    [runs[0], true],
    [right.id, true],
    [wrong.id, false],
  ])
    expect(await support.api.getRun({ run })).toMatchObject({ counted });
  await support.api.advanceRollout({ agent });
  await support.api.eraseContent({ run: runs[2], reason: 'They asked' });
  const copy = await copyOf(server);
  expect(await verify(copy)).toMatchObject({ assignments: { checked: 4, erased: 1 } });

  const forge = async (isTarget: (entry) => boolean, change: (data) => object) => {
    const target = copy.events.find(({ entry }) => isTarget(entry));
    const forged = {
      ...target,
      entry: { ...target.entry, data: { ...target.entry.data, ...change(target.entry.data) } },
    };
    const fault = await faultOf(verify(signed(copy.events.with(target.entry.position, forged))));
    expect(fault.position).toBe(target.entry.position);
    return fault.message;
  };
  const pins = copy.events.filter(({ entry }) => entry.type === 'RevisionActivated').map(({ entry }) => entry.data);
  const otherArm = ({ revision }) => {
    const { version, hash } = pins[2 - revision];
    return { revision: 3 - revision, version, hash };
  };
  const starts = (run: string) => (entry) => entry.type === 'RunStarted' && entry.data.run === run;
  const counted = copy.events.find(({ entry }) => entry.data.counted).entry.data;
  for (const run of runs.slice(0, 2)) expect(await forge(starts(run), otherArm)).toContain('wrong arm');
  expect(await forge(starts(runs[0]), () => ({ rollout: undefined }))).toContain('left out of the rollout');
  expect(await forge(({ data }) => data.counted, otherArm)).toContain('wrong arm');
  expect(
    await forge(
      ({ data }) => data.counted,
      () => ({ counted: false, rollout: undefined }),
    ),
  ).toContain('left out');
  const asCounted = () => ({ counted: true, rollout: counted.rollout });
  expect(await forge(({ data }) => data.counted === false, asCounted)).toContain('wrong arm');
});
