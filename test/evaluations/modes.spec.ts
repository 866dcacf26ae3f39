import { beforeEach, expect, test } from '@jest/globals';
import { evaluationFold } from '#libs/domain/evaluations/fold';
import { combine } from '#libs/domain/kernel/fold';
import { guardFold, watchRun } from '#libs/domain/releases/guard-fold';
import { guardOf } from '#libs/domain/releases/guard-state';
import { presentGuard } from '#projections/releases/present-guard';
import { runCli } from '../support/cli.js';
import { agent, CITES, eventually, JudgedAgent, SAFE, times } from '../support/judged-agent.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';

const server = useServer();
const support = new JudgedAgent(() => server.admin);
const guard = () => support.api.getGuard({ agent });
const issuesOf = ({ measures }) => measures.find(({ measure }) => measure === 'issues');

/** Every second run has an issue. */
async function halfBad(count: number) {
  for (let run = 0; run < count; run += 2) {
    await support.judgedRuns(1, CITES);
    await support.judgedRuns(1);
  }
}

beforeEach(async () => {
  await support.create([CITES]);
  await support.judgedRuns(60);
});

test('after clean dry runs, an equal live revision is neither rolled back nor called worse', async () => {
  const { api } = support;
  await api.promoteAgent({ agent });
  await halfBad(10);
  await support.change([CITES, SAFE], true);
  await halfBad(20);
  const supervised = await api.requestTestRun({ agent, revision: 2, writes: 'supervised', claim: true });
  await support.judge(await support.finish(supervised), CITES);

  const [baseline, candidate] = [
    { trials: 10, hits: 5 },
    { trials: 20, hits: 10 },
  ];
  expect(await guard()).toMatchObject({
    status: 'watching',
    mode: 'live',
    baseline: { issues: baseline },
    candidate: { issues: candidate },
  });
  const since = '2000-01-01T00:00:00Z';
  for (const asked of [{}, { since }, { since, base: 2, candidate: 1 }]) {
    const comparison = await api.compareRevisions({ agent, ...asked });
    expect(comparison).toMatchObject({ mode: 'live', verdict: 'no-clear-difference' });
    expect(issuesOf(comparison)[asked.base ? 'candidate' : 'baseline']).toMatchObject(baseline);
  }
  expect(issuesOf(await api.compareRevisions({ agent, mode: 'dry-run' }))).toMatchObject({
    baseline: { trials: 60 },
    candidate: { trials: 0 },
  });

  const { periods, changes } = await api.getPostmortem({ agent });
  expect(periods[0]).toMatchObject({ runs: 70, byMode: { live: { runs: 10 }, 'dry-run': { runs: 60 } } });
  expect(changes[1]).toMatchObject({ mode: 'live', before: { runs: 10, issueRate: 0.5 }, after: { issueRate: 0.5 } });
  expect(await api.getPostmortemMarkdown({ agent })).toMatch(/\| Before \|.*\| live \| 10 \|/);

  const { stdout } = await runCli(['evals', agent], { env: { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN } });
  expect(stdout).toMatch(/^1 +dry-run .* 0\/60 .*\n1 +live .* 5\/10 .*\n2 +live .* 10\/20 /m);

  for (const [mode, evaluated] of [
    [undefined, 70],
    ['live', 10],
    ['dry-run', 60],
  ] as const) {
    expect(await api.getEvaluations({ agent, revision: 1, mode, since })).toMatchObject({ evaluated });
    const { buckets } = await api.getEvaluationSeries({ agent, revision: 1, mode, buckets: 1 });
    expect(buckets[0].revisions).toMatchObject([{ evaluated }]);
  }
});

test('when the mode changes under a guard, each run meets the baseline of the mode in which it started', async () => {
  const { api } = support;
  await support.change([CITES], true);
  const dry = await times(10, () => support.start());
  await api.promoteAgent({ agent });
  await times(10, async (at) => support.judge(await support.finish(dry[at])));
  await support.judgedRuns(10, CITES);
  expect(await guard()).toMatchObject({
    status: 'watching',
    mode: 'live',
    verdict: 'insufficient-data',
    warnings: [{ code: 'no-baseline', detail: expect.stringContaining('no live runs') }],
  });
  expect(await api.compareRevisions({ agent })).toMatchObject({ mode: 'dry-run', verdict: 'no-clear-difference' });

  await api.returnToDryRun({ agent });
  expect(await guard()).toMatchObject({ mode: 'dry-run', candidate: { issues: { trials: 10, hits: 0 } } });
  await support.judgedRuns(10, CITES);
  expect(await eventually(guard, ({ status }) => status !== 'watching')).toMatchObject({
    status: 'rolled-back',
    summary: expect.stringContaining('Dry runs were compared'),
    evidence: { baseline: { trials: 60, hits: 0 } },
  });
});

test('a guard that is armed live keeps the dry runs as the baseline for a return to dry run', async () => {
  await support.api.promoteAgent({ agent });
  await support.change([CITES], true);
  await support.api.returnToDryRun({ agent });
  expect(await guard()).toMatchObject({ mode: 'dry-run', warnings: [], baseline: { issues: { trials: 60 } } });
});

test('a guard that was armed with no mode still counts the runs of both together', async () => {
  await support.change([CITES], true);
  await support.judgedRuns(2);
  await support.api.promoteAgent({ agent });
  await support.judgedRuns(5, CITES);

  const records = new Map();
  const state = {
    get: (table, key) => records.get(`${table.name} ${key}`),
    put: (table, key, record) => void records.set(`${table.name} ${key}`, record),
    delete: (table, key) => void records.delete(`${table.name} ${key}`),
  };
  const folds = combine([evaluationFold(watchRun), guardFold]);
  for (const { entry } of await server.events()) {
    const { mode, otherBaseline, ...older } = entry.data;
    folds.evolve(state, entry.type === 'GuardArmed' ? { ...entry, data: older } : entry);
  }
  expect(presentGuard(state, guardOf(state, agent)!)).toMatchObject({
    mode: null,
    verdict: 'rise',
    baseline: { issues: { trials: 60, hits: 0 } },
    candidate: { issues: { trials: 6, hits: 4 } },
  });
});
