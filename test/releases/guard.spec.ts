import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { agent, CITES, eventually, JudgedAgent, SAFE, times } from '../support/judged-agent.js';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const support = new JudgedAgent(() => server.admin);
const TEN_MINUTES = 600_000;
const guard = () => support.api.getGuard({ agent });
const ended = () => eventually(guard, ({ status }) => status !== 'watching');
const active = async () => (await support.api.getAgent({ agent })).activeRevision;

beforeEach(async () => {
  await support.create([CITES]);
  await support.judgedRuns(36);
  await support.judgedRuns(4, CITES);
});

test('a rise in issues is rolled back across a restart and a rebuild, with the evidence in the entry', async () => {
  expect((await support.change([CITES], true)).guard).toMatchObject({ status: 'watching', against: 1, warnings: [] });
  await support.judgedRuns(2, CITES);
  const runs = await times(10, () => support.run());
  await server.stop();
  rmSync(join(server.data, 'views'), { recursive: true });
  await server.start();
  expect(await guard()).toMatchObject({ verdict: 'no-clear-rise', waiting: 10, candidate: { issues: { hits: 2 } } });

  await times(10, (at) => support.judge(runs[at], CITES));
  const { status, evidence } = await ended();
  expect([status, await active()]).toEqual(['rolled-back', 1]);
  // Against this baseline the fifth issue in a row is the first clear look, and it stops there.
  expect(evidence).toMatchObject({
    measure: 'issues',
    baseline: { trials: 40, hits: 4 },
    candidate: { trials: 5, hits: 5 },
  });
  expect(await server.events({ type: 'RevisionRolledBack' })).toMatchObject([
    {
      entry: { actor: '@guard', data: { revision: 1, previous: 2, evidence } },
      content: { note: { value: { reason: expect.stringContaining('does not prove') } } },
    },
  ]);
});

test('with no traffic it says insufficient-data, and does nothing', async () => {
  await support.change([CITES], true);
  await server.clock.advance(100 * TEN_MINUTES);
  expect(await guard()).toMatchObject({ status: 'watching', verdict: 'insufficient-data', evidence: null });
});

test('a stricter criterion, test runs and runs of the revision before are no evidence', async () => {
  const earlier = await times(8, () => support.start());
  await support.change([CITES, SAFE], true);
  await times(8, (at) => support.finish(earlier[at], 'failed'));
  await times(8, async () =>
    support.finish(await support.api.requestTestRun({ agent, revision: 2, claim: true }), 'failed'),
  );
  await support.judgedRuns(12, SAFE);
  const clean = { trials: 12, hits: 0 };
  expect(await guard()).toMatchObject({ verdict: 'no-clear-rise', candidate: { failures: clean, issues: clean } });
});

test('quick bad verdicts wait for the runs that started before them', async () => {
  await support.change([CITES], true);
  const good: string[] = [];
  for (let round = 0; round < 6; round++) {
    good.push(...(await times(7, () => support.run())));
    await support.judgedRuns(1, CITES);
  }
  expect(await guard()).toMatchObject({ verdict: 'insufficient-data', waiting: 48 });
  await times(good.length, (at) => support.judge(good[at]));
  expect(await guard()).toMatchObject({ verdict: 'no-clear-rise', candidate: { issues: { trials: 48, hits: 6 } } });
});

test('a run that stays unjudged is passed over after ten minutes', async () => {
  await support.change([CITES], true);
  await support.run();
  await support.start();
  await support.judgedRuns(8, CITES);
  await server.clock.advance(TEN_MINUTES - 1);
  expect(await guard()).toMatchObject({ passedOver: 0, waiting: 10 });
  await server.clock.advance(1);
  expect(await ended()).toMatchObject({ status: 'rolled-back', passedOver: 2 });
});

test('with only the judge down it neither acts nor runs out, and late and corrected verdicts count once', async () => {
  await support.change([CITES], { runs: 5 });
  const runs = await times(20, () => support.run());
  await server.clock.advance(TEN_MINUTES);
  expect(await eventually(guard, ({ waiting }) => waiting === 0)).toMatchObject({
    status: 'watching',
    candidate: { failures: { trials: 20, hits: 0 }, issues: { trials: 0 } },
  });
  await support.judge(await support.judge(runs[0], CITES));
  expect((await guard()).candidate.issues).toEqual({ trials: 1, hits: 0 });
  await times(4, (at) => support.judge(runs[at + 1]));
  expect([(await ended()).status, await active()]).toEqual(['completed', 2]);
});

test('a late batch that begins with its bad verdicts is no rise, and one that ends with them still is', async () => {
  await support.change([CITES], true);
  const passedOver = async (count: number) => {
    const runs = await times(count, () => support.run());
    await server.clock.advance(TEN_MINUTES);
    await eventually(guard, ({ waiting }) => waiting === 0);
    return runs;
  };
  const batch = await passedOver(40);
  await times(6, (at) => support.judge(batch[at], CITES));
  await server.pass(TEN_MINUTES - 1);
  expect(await guard()).toMatchObject({ status: 'watching', summary: expect.stringContaining('waits up to ten') });
  await times(34, (at) => support.judge(batch[at + 6]));
  await server.pass(TEN_MINUTES);
  expect(await guard()).toMatchObject({ status: 'watching', verdict: 'no-clear-rise' });

  const sampled = await passedOver(31);
  await times(30, (at) => support.judge(sampled[at], CITES));
  await server.pass(TEN_MINUTES);
  expect(await ended()).toMatchObject({ status: 'rolled-back', evidence: { candidate: { trials: 70, hits: 36 } } });
});

test.each([
  ['activation', 'superseded', 3, () => support.change([CITES])],
  [
    'rollback and return',
    'superseded',
    2,
    () => support.api.rollBack({ agent }).then(() => support.api.rollBack({ agent, to: 2 })),
  ],
  ['disarming', 'disarmed', 2, () => support.api.disarmGuard({ agent })],
])("a person's %s ends it", async (_, status, revision, act) => {
  await support.change([CITES], true);
  const runs = await times(10, () => support.run());
  await act();
  await times(10, (at) => support.judge(runs[at], CITES));
  await server.clock.advance(TEN_MINUTES);
  expect(await guard()).toMatchObject({ status, verdict: 'insufficient-data' });
  expect(await active()).toBe(revision);
});

test('if its rollback is refused it ends, and says why', async () => {
  await support.change([CITES], true);
  const runs = await times(6, () => support.start());
  await support.api.promoteAgent({ agent });
  await server.http('PATCH', '/policy', { requireReview: true });
  await times(6, (at) => support.finish(runs[at], 'failed'));
  expect(await ended()).toMatchObject({
    status: 'rollback-refused',
    summary: expect.stringMatching(/rose.*refused.*approv/),
  });
  expect(await active()).toBe(2);
});

test('arming says what it lacks, may be repeated, and needs the activation of a draft', async () => {
  const codes = async (criteria: (typeof CITES)[]) =>
    (await support.change(criteria, true)).guard!.warnings.map(({ code }) => code);
  expect(await codes([SAFE])).toEqual(['no-criteria']);
  expect(await codes([SAFE])).toEqual(['no-baseline']);
  await support.judgedRuns(3);
  expect(await codes([SAFE])).toEqual(['small-baseline']);

  const { number: revision } = await support.api.forkRevision({ agent });
  const activate = () => support.api.activateRevision({ agent, revision, guard: true });
  expect(await server.appended(activate)).toEqual(['RevisionActivated', 'GuardArmed']);
  expect(await server.appended(activate)).toEqual([]);
  expect((await refusal(support.api.activateRevision({ agent, revision: 1, guard: true }))).status).toBe(409);
  expect((await refusal(support.api.forkRevision({ agent, guard: true }))).status).toBe(422);
  expect((await refusal(support.api.getGuard({ agent, revision: 1 }))).status).toBe(404);
});

test('a rise of critical issues is rolled back, though issues are no more common overall', async () => {
  await support.change([CITES, SAFE]);
  await support.judgedRuns(20, CITES);
  await support.change([SAFE, CITES], true);
  await support.judgedRuns(10, SAFE);
  expect(await ended()).toMatchObject({ status: 'rolled-back', evidence: { measure: 'critical' } });
});

test('applying a proposal says what its guard lacks, and never pretends to have armed one', async () => {
  const apply = async (instructions: string, wanted?: boolean) => {
    const { id } = await support.api.proposeForAgent({ agent, instruction: 'Change it', config: { instructions } });
    return support.api.applyProposal({ proposal: id, guard: wanted });
  };
  const guarded = await apply('Help more.', true);
  expect(guarded.guard).toMatchObject({ status: 'watching', warnings: [{ code: 'no-criteria' }] });
  expect((await support.api.applyProposal({ proposal: guarded.id, guard: true })).guard).toEqual(guarded.guard);

  const { id: proposal } = await apply('Help less.');
  expect((await refusal(support.api.applyProposal({ proposal, guard: true }))).code).toBe('revision-frozen');
  await support.api.changePolicy({ requireReview: true });
  expect(await apply('Help again.', true)).not.toHaveProperty('guard');
});
