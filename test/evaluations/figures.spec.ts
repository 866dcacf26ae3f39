import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { agent, CITES, JudgedAgent, POLITE, SAFE } from '../support/judged-agent.js';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const support = new JudgedAgent(() => server.admin);
const iso = (milliseconds: number) => new Date(milliseconds).toISOString();
const compare = (base: number, candidate: number) => support.api.compareRevisions({ agent, base, candidate });

test('figures give failures, issues by severity and criterion, credits and duration, of production runs alone', async () => {
  await support.create([CITES, POLITE]);
  await support.judgedRuns(1, CITES, POLITE);
  await support.judgedRuns(2, POLITE);
  await support.judgedRuns(1);
  const slow = await support.start();
  await support.api.recordSteps({ run: slow.id, lease: slow.lease!, steps: [], credits: 2.5 });
  server.clock.jump(10_000);
  await support.finish(slow, 'failed');
  await support.api.interruptRun({ run: (await support.start()).id });
  await support.judge(
    await support.finish(await support.api.requestTestRun({ agent, revision: 1, claim: true })),
    CITES,
  );

  expect(await support.figures(1)).toMatchObject({
    ...{ runs: 5, failed: 1, failureRate: 0.2, evaluated: 4, withIssues: 3, issueRate: 0.75 },
    interval: [expect.closeTo(0.3006, 3), expect.closeTo(0.9544, 3)],
    bySeverity: { critical: { evaluated: 0, issueRate: null }, medium: { withIssues: 1 }, low: { withIssues: 3 } },
    criteria: [
      { ...CITES, issueRate: 0.25 },
      { ...POLITE, issueRate: 0.75 },
    ],
    ...{ credits: 2.5, meanCredits: 0.5, meanDurationSeconds: 2 },
  });
  const { periods } = await support.api.getPostmortem({ agent });
  expect(periods).toMatchObject([{ evaluated: 4, withIssues: 3, bySeverity: { medium: { withIssues: 1 } } }]);
  expect(await support.api.getPostmortemMarkdown({ agent })).toMatch(/75\\?\.0%.*30\\?\.1% to 95\\?\.4%/);
});

test('any window, as of any position, equals a count by hand, with late and replaced verdicts, after a rebuild', async () => {
  await support.create([CITES]);
  const began = server.clock.now();
  const runs: { id: string; ended: number; position: number; verdicts: { position: number; missed: boolean }[] }[] = [];
  const step = fc.record({ wait: fc.nat(2), back: fc.nat(1000), missed: fc.boolean() });
  for (const { wait, back, missed } of fc.sample(step, { seed: 5, numRuns: 70 })) {
    server.clock.jump(wait);
    runs.push({ id: await support.run(), ended: server.clock.now(), position: await server.head(), verdicts: [] });
    const judged = runs[back % runs.length];
    await support.judge(judged.id, ...(missed ? [CITES] : []));
    judged.verdicts.push({ position: await server.head(), missed });
  }
  await server.stop();
  rmSync(join(server.data, 'views'), { recursive: true });
  await server.start();

  const moment = fc.integer({ min: began - 1, max: server.clock.now() + 1 });
  const position = fc.integer({ min: runs[0].position, max: await server.head() });
  const agrees = async (one: number, other: number, asOf: number) => {
    const [since, until] = [Math.min(one, other), Math.max(one, other)];
    const within = runs.filter(({ ended, position }) => ended >= since && ended <= until && position <= asOf);
    const verdicts = within.flatMap((run) => run.verdicts.findLast(({ position }) => position <= asOf) ?? []);
    const issues = { evaluated: verdicts.length, withIssues: verdicts.filter(({ missed }) => missed).length };
    const figures = await support.figures(1, { since: iso(since), until: iso(until), asOf });
    expect(figures).toMatchObject({ runs: within.length, ...issues, criteria: [issues] });
  };
  await fc.assert(fc.asyncProperty(moment, moment, position, agrees), { seed: 5, numRuns: 150 });
  expect((await refusal(support.figures(1, { since: iso(began + 1), until: iso(began) }))).status).toBe(422);
});

test('0 issues in 200 runs, then 40 in 200, is worse, with no NaN', async () => {
  await support.create([CITES]);
  await support.judgedRuns(200);
  await support.change([CITES]);
  expect((await compare(1, 2)).verdict).toBe('insufficient-data');
  await support.judgedRuns(160);
  await support.judgedRuns(40, CITES);
  const comparison = await support.api.compareRevisions({ agent });
  expect(comparison).toMatchObject({ base: 1, candidate: 2, verdict: 'worse' });
  expect(comparison.measures[1]).toMatchObject({
    baseline: { rate: 0, interval: [0, expect.closeTo(0.0188, 3)] },
    adjustedPValue: expect.closeTo(0, 6),
  });
  expect((await compare(2, 1)).verdict).toBe('better');
});

test("a comparison counts common criteria alone, at the candidate's severities", async () => {
  await support.create([CITES, POLITE]);
  await support.judgedRuns(2, CITES, POLITE);
  await support.judgedRuns(10, POLITE);
  await support.change([{ ...CITES, severity: 'critical' }, SAFE]);
  await support.judgedRuns(9, SAFE);
  await support.judge((await support.judgedRuns(3, CITES, SAFE))[0], SAFE);

  const { verdict, measures, commonCriteria } = await compare(1, 2);
  const alike = { baseline: { trials: 12, hits: 2 }, candidate: { trials: 12, hits: 2 } };
  const none = { baseline: { trials: 0 }, candidate: { trials: 0 } };
  expect(measures).toMatchObject([{ measure: 'failures' }, alike, { measure: 'critical', ...alike }, none, none]);
  expect([verdict, commonCriteria.length]).toEqual(['no-clear-difference', 1]);
});

test('a series has each revision in the buckets where its runs ended, and marks the activations', async () => {
  await support.create([CITES]);
  expect((await support.api.getEvaluationSeries({ agent })).buckets).toEqual([]);
  await support.judgedRuns(2);
  server.clock.jump(2999);
  await support.judgedRuns(1);
  await support.change([CITES]);
  await support.judgedRuns(3, CITES);
  await support.api.rollBack({ agent });

  const { buckets, activations } = await support.api.getEvaluationSeries({ agent, buckets: 3 });
  expect(buckets).toMatchObject([
    { since: '2027-01-04T09:30:00.000Z', until: '2027-01-04T09:30:00.999Z', revisions: [{ revision: 1, runs: 2 }] },
    { revisions: [] },
    {
      revisions: [
        { revision: 1, runs: 1, issueRate: 0 },
        { revision: 2, runs: 3, issueRate: 1 },
      ],
    },
  ]);
  expect(activations).toMatchObject([
    { revision: 1 },
    { revision: 2, rollback: false },
    { revision: 1, rollback: true },
  ]);
  await support.api.forkRevision({ agent });
  expect((await support.api.listEvaluations({ agent })).items).toMatchObject([{ runs: 3 }, { withIssues: 3 }]);
});

test.each([
  ['the same criteria', [CITES, POLITE], 2],
  ['other criteria', [CITES, SAFE], 1],
])('a comparison within a window counts the runs that ended in it, with %s', async (_, criteria, hits) => {
  await support.create([CITES, POLITE]);
  await support.judgedRuns(4, CITES);
  const late = await support.start();
  server.clock.jump(1000);
  const since = iso(server.clock.now());
  await support.judge(await support.finish(late), CITES);
  await support.judgedRuns(1, POLITE);
  await support.run('failed');
  await support.run();
  await support.api.interruptRun({ run: (await support.start()).id });
  await support.judge(await support.finish(await support.api.requestTestRun({ agent, revision: 1, claim: true })));
  await support.change(criteria);
  await support.judgedRuns(3);
  server.clock.jump(1);
  await support.judgedRuns(5, CITES);

  const { measures } = await support.api.compareRevisions({ agent, since, until: since });
  expect(measures.slice(0, 2)).toMatchObject([
    { baseline: { trials: 4, hits: 1 }, candidate: { trials: 3, hits: 0 } },
    { baseline: { trials: 2, hits }, candidate: { trials: 3, hits: 0 } },
  ]);
  expect(await support.api.compareRevisions({ agent, since: iso(0) })).toEqual(await compare(1, 2));
  expect((await refusal(support.api.compareRevisions({ agent, since, until: iso(0) }))).detail).toContain('Swap');
});
