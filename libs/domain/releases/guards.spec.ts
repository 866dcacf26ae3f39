import { describe, expect, test } from '@jest/globals';
import { returnToDryRun } from '../agents/decisions.js';
import { evaluate } from '../evaluations/decisions.js';
import { criteriaOf, evaluations } from '../evaluations/state.js';
import { openLeases } from '../runs/in-flight.js';
import { finish } from '../runs/reporting.js';
import { requestRun } from '../runs/starting.js';
import { findRun } from '../runs/state.js';
import { after, type Expected, given, type Step } from '../testing/given.js';
import { changed, erased, promoted, released, reviewRequired, rolledBack } from '../testing/release-steps.js';
import { inConversation } from '../testing/rollout-steps.js';
import { failed, finished, started as startedAs } from '../testing/run-steps.js';
import { agent, anAgent, drafted } from '../testing/steps.js';
import { aConnector, called } from '../testing/tool-steps.js';
import { findGuard, progressOf } from './guard-state.js';
import { disarm, keepWatch } from './guards.js';

const JUDGED = { criteria: [{ text: 'Cites the order' }] };
const TEN_MINUTES = 600_000;

const times = (count: number, step: Step) => Array<Step>(count).fill(step);
const started: Step = (context) => requestRun(context, agent, { claim: true });
const allFail: Step = function* (context) {
  for (const { run } of openLeases(context.state))
    yield* finish(context, findRun(context.state, run), { outcome: 'failed' });
};
const ran = (result: 'passed' | 'missed' | 'failed', conversation?: string): Step =>
  function* (context) {
    const { state } = context;
    const run = yield* requestRun(context, agent, { claim: true, labels: inConversation(conversation) });
    yield* finish(context, findRun(state, run), { outcome: result === 'failed' ? 'failed' : 'completed' });
    const verdicts = criteriaOf(state, state.get(evaluations, [run])!).map(({ id }) => ({
      criterion: id,
      passed: result === 'passed',
    }));
    if (result !== 'failed') yield* evaluate(context, run, verdicts);
  };
const looks: Step = (context) => keepWatch(context, agent);
const disarmed: Step = (context) => disarm(context, agent);

const goodRuns = times(40, ran('passed'));
const guarded = [anAgent(JUDGED), goodRuns, changed(JUDGED, { guard: true })];
const rolledBackOn = (measure: string): Expected => ['RevisionRolledBack', { revision: 1, evidence: { measure } }];

describe('arming a guard', () => {
  test('follows the activation, once, with the baseline as it stands', () =>
    given(anAgent(JUDGED), goodRuns, drafted(JUDGED))
      .when(times(2, released(2, { guard: true })))
      .then('RevisionActivated', [
        'GuardArmed',
        { revision: 2, against: 1, runs: 1000, baseline: { issues: { trials: 40, hits: 0 } } },
      ]));

  test.each([1, 2])('is refused for revision %i, which was activated without one', (revision) =>
    given(anAgent(), changed())
      .when(released(revision, { guard: true }))
      .thenRefused('revision-frozen'),
  );

  test('with a promotion is against the last known-good revision', () =>
    given(anAgent(), changed(), rolledBack(), changed())
      .when(promoted({ guard: { runs: 50 } }))
      .then('AgentPromoted', ['GuardArmed', { revision: 3, against: 1, mode: 'live', runs: 50 }]));

  test('with the promotion of a first revision is refused', () =>
    given(anAgent())
      .when(promoted({ guard: true }))
      .thenRefused('nothing-to-roll-back-to'));

  test('with a promotion keeps one that is watching, and replaces one that has ended', () => {
    given(guarded)
      .when(promoted({ guard: true }))
      .then('AgentPromoted');
    given(guarded, disarmed)
      .when(promoted({ guard: true }))
      .then('AgentPromoted', 'GuardArmed');
  });
});

describe('a guard', () => {
  test.each([
    ['issues', 'missed'],
    ['failures', 'failed'],
  ] as const)('rolls back on a clear rise in %s', (measure, result) =>
    given(guarded, times(6, ran(result)))
      .when(looks)
      .then(rolledBackOn(measure)),
  );

  test('of a promotion rolls back on a rise against the live runs of its baseline', () =>
    given(
      anAgent(JUDGED),
      promoted(),
      goodRuns,
      (context) => returnToDryRun(context, agent),
      changed(JUDGED),
      promoted({ guard: true }),
      times(6, ran('failed')),
    )
      .when(looks)
      .then(rolledBackOn('failures')));

  test('of a promotion leaves out the runs that started before it', () =>
    given(anAgent(JUDGED), goodRuns, changed(JUDGED), times(6, started), promoted({ guard: true }))
      .when(allFail)
      .thenExpect(({ state }) => expect(progressOf(state, findGuard(state, agent)).tallies).toEqual({})));

  test('does nothing with no traffic', () =>
    given(guarded, after(100 * TEN_MINUTES))
      .when(looks)
      .then());

  test('ends after the runs that it was armed for', () =>
    given(anAgent(JUDGED), goodRuns, changed(JUDGED, { guard: { runs: 3 } }), times(3, ran('passed')))
      .when(looks)
      .then(['GuardEnded', { ending: 'completed' }]));

  test('waits ten minutes for a run that started first, and then passes it over', () => {
    const story = [guarded, started, times(8, ran('missed')), after(TEN_MINUTES - 1)];
    given(story).when(looks).then();
    given(story, after(1)).when(looks).then('GuardPassedOver', rolledBackOn('issues'));
  });

  test.each([
    ['an activation', changed(JUDGED)],
    ['a rollback and a return', [rolledBack(), released(2)]],
    ['disarming', disarmed],
  ])('is ended by %s', (_, step) => given(guarded, times(6, started), step, allFail).when(looks).then());

  test.each([
    ['was erased', erased(1)],
    ['would be live without a review', [promoted(), reviewRequired]],
  ])('ends without a rollback if its baseline %s', (_, step) =>
    given(guarded, times(6, started), step, allFail)
      .when(looks)
      .then(['GuardEnded', { ending: 'rollback-refused' }]),
  );
});

describe('a conversation', () => {
  const talks = [ran('passed', 'a'), ran('missed', 'a'), ran('missed', 'a'), ran('passed', 'b'), ran('failed', 'b')];
  const story = [talks, times(3, ran('passed', 'c')), ran('missed')];

  test("counts once in a guard's baseline, as a hit if any of its runs is", () =>
    given(anAgent(JUDGED), story, drafted(JUDGED))
      .when(released(2, { guard: true }))
      .then('RevisionActivated', [
        'GuardArmed',
        { baseline: { failures: { trials: 4, hits: 1 }, issues: { trials: 4, hits: 2 } } },
      ]));

  test('counts once after the change too', () => {
    given(guarded)
      .when(story)
      .thenReads((state) => progressOf(state, findGuard(state, agent)).tallies['dry-run'], {
        runs: 4,
        failed: 1,
        evaluated: 4,
        issues: 2,
      });
    given(guarded, times(10, ran('failed', 'a')))
      .when(looks)
      .then();
  });
});

describe('a failure', () => {
  const USUAL = { model: 'local:small', tools: ['crm.find'] };
  const byProvider = finished({ outcome: 'failed', cause: 'provider' });
  const byConnector = [called('crm.find', { line: { failure: 'connector-down' } }), failed()];
  const downtime = { since: '2027-01-04T09:00:00.000Z', until: '2027-01-04T09:30:00.000Z', outage: true };
  const byDowntime = [{ type: 'DowntimeRecorded', data: downtime }, failed()];

  test.each([
    ['of a model that the baseline uses too is left out', USUAL, byProvider, 0],
    ['of a new model counts', { ...USUAL, model: 'local:large' }, byProvider, 1],
    ['of a connector that the baseline uses too is left out', USUAL, byConnector, 0],
    ['of a new connector counts', { ...USUAL, tools: [] }, byConnector, 1],
    ["through Revline's downtime is left out", {}, byDowntime, 0],
    ['of its own counts', USUAL, failed(), 1],
  ])('%s', (_, baseline, ending, counted) =>
    given(aConnector(), anAgent(baseline), changed(USUAL, { guard: true }), startedAs())
      .when(ending)
      .thenReads(
        (state) => {
          const { tallies, leftOut } = progressOf(state, findGuard(state, agent));
          return [tallies['dry-run'].failed ?? 0, leftOut];
        },
        [counted, 1 - counted],
      ),
  );
});
