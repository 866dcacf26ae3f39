import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { agent, CITES, eventually, JudgedAgent, POLITE, SAFE, times } from '../support/judged-agent.js';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const support = new JudgedAgent(() => server.admin);
const iso = (milliseconds: number) => new Date(milliseconds).toISOString();
const used = (model: string) => ({ model, inputTokens: 1000, outputTokens: 100 });

async function report(...runs: object[]) {
  const now = iso(server.clock.now());
  const defaults = { agent, revision: 1, startedAt: now, endedAt: now, outcome: 'completed' };
  const { items } = await support.api.reportRuns({
    runs: runs.map((run) => ({ id: randomUUID(), ...defaults, ...run })),
  });
  expect(items.filter(({ result }) => result !== 'recorded')).toEqual([]);
  return items.map(({ id }) => id!);
}

test('usage is priced when it is recorded, and a cost that is partly unknown is no cost', async () => {
  const config = join(server.data, 'operator.json');
  writeFileSync(config, JSON.stringify({ prices: { own: { input: 1, output: 10 } } }));
  await server.restart({ config });
  await support.create([]);
  const { id: run, lease } = await support.start();
  await support.api.recordSteps({ run, lease, steps: [], usage: { ...used('gpt-4o'), cachedInputTokens: 800 } });
  await support.api.finishRun({ run, lease, outcome: 'completed', usage: used('own') });
  await support.run();

  writeFileSync(config, '{}');
  await server.restart({ config });
  const sums = { inputTokens: 2000, outputTokens: 200, cachedInputTokens: 800, cost: 0.0045 };
  expect((await support.api.getRun({ run })).usage).toEqual({ models: ['gpt-4o', 'own'], ...sums });
  expect(await support.figures(1)).toMatchObject({ runs: 2, usage: { runs: 1, unpriced: 0, ...sums } });

  await support.change([]);
  const [partly] = await report(
    { revision: 2, usage: [used('gpt-4o'), used('own')] },
    { revision: 2, usage: used('gpt-4o') },
  );
  expect((await support.api.getRun({ run: partly })).usage).toMatchObject({ inputTokens: 2000, cost: null });
  expect((await support.api.compareRevisions({ agent })).measurements).toMatchObject({
    base: { usage: { cost: 0.0045 } },
    candidate: { usage: { runs: 2, unpriced: 1, cost: null, meanCost: 0.0035, meanInputTokens: 1500 } },
  });
});

test("a worker's score replaces the one before, counts in the figures, and loses only its comment to an erasure", async () => {
  await support.create([CITES]);
  const worker = await server.member('app', 'worker');
  const [run, other] = await report({}, {}, {});
  await worker.scoreRun({ run, name: 'helpful', value: false });
  expect(await worker.scoreRun({ run, name: 'helpful', value: true, comment: 'Ann liked it' })).toMatchObject({
    ...{ name: 'helpful', value: true, comment: 'Ann liked it', by: 'app' },
  });
  await worker.scoreRun({ run: other, name: 'helpful', value: false });
  await worker.scoreRun({ run, name: 'stars', value: 4 });
  await worker.scoreRun({ run: other, name: 'stars', value: 5 });
  for (const bad of [{ value: 'yes' }, { value: 1e300 }, { name: 'ann@example.com' }])
    expect((await refusal(worker.scoreRun({ run, name: 'stars', value: 1, ...bad }))).status).toBe(422);

  await server.restart({ hideAgentSource: true });
  expect((await support.api.getRunEvaluation({ run })).scores[0].comment).toBe('Ann liked it');
  await server.admin.eraseContent({ run, reason: 'She asked' });
  expect((await support.api.getRunEvaluation({ run })).scores[0]).toMatchObject({ value: true, comment: null });
  const near = (...bounds: number[]) => bounds.map((bound) => expect.closeTo(bound, 3));
  expect((await support.figures(1)).scores).toEqual([
    { name: 'helpful', count: 2, mean: 0.5, interval: near(0.0945, 0.9055) },
    { name: 'stars', count: 2, mean: 4.5, interval: near(-1.853, 10.853) },
  ]);
});

test("a criterion's own rate counts every run that has its verdict, and the list agrees", async () => {
  await support.create([CITES, POLITE]);
  const [whole, missed, met] = await report({}, {}, {}, {});
  const criterion = (await support.figures(1)).criteria[0].id;
  for (const run of [whole, missed, met])
    await support.api.evaluateRun({ run, verdicts: [{ criterion, passed: false }] });
  await support.api.evaluateRun({ run: met, verdicts: [{ criterion, passed: true }] });
  await support.judge(whole, CITES);

  expect(await support.figures(1)).toMatchObject({
    ...{ evaluated: 1, unjudged: 3 },
    criteria: [
      { evaluated: 3, withIssues: 2 },
      { evaluated: 1, withIssues: 0 },
    ],
  });
  const listed = async (evaluated?: boolean) =>
    (await support.api.listRuns({ criterion, evaluated })).items.map(({ id }) => id);
  expect([await listed(), await listed(true), await listed(false)]).toEqual([[whole, missed], [whole], [missed]]);
});

test('judgePercent picks conversations, claimed or reported, and the rest count as neither judged nor unjudged', async () => {
  const checked = { text: 'Says hello', check: { kind: 'contains', text: 'Hello' } as const };
  await support.create([checked, { ...CITES, judge: 'absent:judge' }]);
  await support.api.changeSettings({ agent, judgePercent: 50 });
  const conversations = Array.from({ length: 30 }, (_, index) => `conversation-${index}`);
  const reported = await report(...conversations.map((conversation) => ({ conversation })));
  const statusOf = async (run: string) => (await support.api.getRunEvaluation({ run })).status;
  const ofClaimed = async (conversation: string) =>
    statusOf(await support.finish(await support.api.requestRun({ agent, claim: true, conversation })));
  const statuses = await Promise.all(reported.map(statusOf));
  expect(await Promise.all(conversations.map(ofClaimed))).toEqual(statuses);
  expect(new Set(statuses)).toEqual(new Set(['unjudged', 'not-picked']));

  const unjudged = 2 * statuses.filter((status) => status === 'unjudged').length;
  const figures = await eventually(
    () => support.figures(1),
    ({ criteria }) => criteria[0].evaluated === 60,
  );
  expect(figures).toMatchObject({ evaluated: 0, unjudged, notPicked: 60 - unjudged });
  expect((await support.api.listRuns({ evaluated: false })).items).toHaveLength(unjudged);
});

test('a guard waits for no run that is not picked', async () => {
  const criteria = [{ ...CITES, judge: 'absent:judge' }];
  await support.create(criteria);
  await support.judgedRuns(10);
  await support.api.changeSettings({ agent, judgePercent: 0 });
  await support.change(criteria, true);
  await support.run();
  await times(12, () => support.run('failed'));
  await eventually(
    () => support.api.getGuard({ agent }),
    ({ status }) => status === 'rolled-back',
  );
});

test('with judgePercent at 0, a guard ends after its runs, and says what it could not see', async () => {
  const criteria = [{ ...CITES, judge: 'absent:judge' }];
  await support.create(criteria);
  await support.judgedRuns(2);
  await support.api.changeSettings({ agent, judgePercent: 0 });
  await support.change(criteria, { runs: 10 });
  await times(10, () => support.run());
  const { summary } = await eventually(
    () => support.api.getGuard({ agent }),
    ({ status }) => status === 'completed',
  );
  expect(summary).toContain('only failures');
});

test('reports that arrive in any order count where they ran, in windows, series and comparisons', async () => {
  await support.create([CITES, POLITE]);
  const now = server.clock.now();
  const ago = fc.oneof(
    fc.nat(40),
    fc.nat(100_000),
    fc.nat(2_000_000_000).map((seconds) => seconds * 1000),
  );
  const runs = fc.sample(ago, { seed: 3, numRuns: 80 }).map((back, index) => ({ at: now - back, index }));
  const ids = await report(
    ...runs.map(({ at }) => ({ startedAt: iso(at - 5), endedAt: iso(at), usage: used('gpt-4o') })),
  );
  await Promise.all(ids.slice(0, 20).map((run) => support.judge(run, CITES)));
  await Promise.all(ids.slice(0, 10).map((run) => support.judge(run, POLITE)));
  await support.change([CITES, SAFE]);

  const moment = fc.tuple(fc.constantFrom(...runs), fc.integer({ min: -1, max: 1 })).map(([{ at }, by]) => at + by);
  const agrees = async (one: number, other: number) => {
    const [since, until] = [Math.min(one, other), Math.max(one, other)];
    const within = runs.filter(({ at }) => at >= since && at <= until);
    const below = (limit: number) => within.filter(({ index }) => index < limit).length;
    const { measures, measurements } = await support.api.compareRevisions({
      agent,
      since: iso(since),
      until: iso(until),
    });
    expect(measurements.base).toMatchObject({ runs: within.length, usage: { inputTokens: 1000 * within.length } });
    expect(measures.slice(0, 2).map(({ baseline }) => baseline)).toMatchObject([
      { trials: within.length },
      { trials: below(20), hits: below(20) - below(10) },
    ]);
  };
  await fc.assert(fc.asyncProperty(moment, moment, agrees), { seed: 3, numRuns: 50 });
  const { buckets } = await support.api.getEvaluationSeries({ agent, buckets: 5 });
  expect(buckets[0].since).toBe(iso(Math.min(...runs.map(({ at }) => at))));
  expect(buckets.flatMap(({ revisions }) => revisions).reduce((sum, each) => sum + each.runs, 0)).toBe(80);
});

test('a post-mortem places a reported run by its start, in a period of its own revision', async () => {
  await support.create([]);
  const began = server.clock.now();
  for (const move of [() => support.change([]), () => support.api.rollBack({ agent }), () => report()]) {
    server.clock.jump(1000);
    await move();
  }
  const ran = (revision: number, from: number, to: number) => ({
    revision,
    startedAt: iso(began + from),
    endedAt: iso(began + to),
  });
  await report(ran(1, 2000, 2100), ran(1, 500, 2900), ran(1, 1500, 1600), ran(2, 1200, 1300));

  const counted = async (window = {}) =>
    (await support.api.getPostmortem({ agent, ...window })).periods.map(({ revision, runs }) =>
      [revision, runs].join(),
    );
  expect(await counted()).toEqual(['1,2', '2,1', '1,1']);
  expect(await counted({ until: iso(began + 900) })).toEqual(['1,1']);
  expect(await counted({ since: iso(began + 2500) })).toEqual(['1,0']);
});
