import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import type { Arm } from '#libs/statistics/arms';
import { findAgent } from '../agents/state.js';
import type { StateReader } from '../kernel/state.js';
import { dueTimers } from '../kernel/timers.js';
import { bucketOf } from '../runs/bucket.js';
import { openLeases } from '../runs/in-flight.js';
import { recordReport } from '../runs/reports.js';
import { requestRun } from '../runs/starting.js';
import { runs } from '../runs/state.js';
import { after, given, MINUTE, step, type Step } from '../testing/given.js';
import { changed } from '../testing/release-steps.js';
import { claimed, finished, requested, started } from '../testing/run-steps.js';
import { endAs, inConversation, judge, ranOn, steered, times, unitIn, unitOn } from '../testing/rollout-steps.js';
import { agent, anAgent, paused, resumed } from '../testing/steps.js';
import type { Phase } from './rollout-events.js';
import { holdOf } from './rollout-standing.js';
import { countsOf, findRollout } from './rollout-state.js';
import { advanceRollout, stopRollout } from './rollouts.js';

const JUDGED = { criteria: [{ text: 'Cites the order' }] };
const WAITING = [{ percent: 50 }, { percent: 75 }];

const rolling = (phases: Phase[] = WAITING, config: object = JUDGED) => [
  anAgent(config),
  changed(config, { rollout: { phases } }),
];
const advanced = step(advanceRollout, agent);
const stopped = step(stopRollout, agent);
const pairs = (count: number, control = 'passed', candidate = control) =>
  times(count, ranOn('control', control), ranOn('candidate', candidate));
const measures = (state: StateReader) => countsOf(state, findRollout(state, agent)).measures;
const hold = (state: StateReader) => holdOf(state, findRollout(state, agent));
const of = (hits: number, trials: number, open = 0) => ({ candidate: { hits, trials, open } });
const allJudged = (passed: boolean): Step =>
  function* (context) {
    for (const { id, status } of context.state.scan(runs, [], 1000))
      if (status === 'completed') yield* judge(context, id, passed);
  };

describe('assignment', () => {
  test('follows the shared vectors', () => {
    const { buckets } = JSON.parse(readFileSync('sdks/vectors.json', 'utf8'));
    expect(buckets.map(({ salt, unit }) => bucketOf(salt, unit))).toEqual(buckets.map(({ bucket }) => bucket));
  });

  test('moves a conversation to the candidate when the share rises, as of when its run starts', () => {
    const asked: Step = (context) =>
      requestRun(context, agent, { labels: inConversation(unitIn(context, 'talk', 5000, 7500)) });
    given(rolling(), asked)
      .when(claimed())
      .then(['RunStarted', { revision: 1 }]);
    given(rolling(), asked, advanced)
      .when(claimed())
      .then(['RunStarted', { revision: 2, rollout: { phase: 2 } }]);
  });

  test('takes in a run that waited since before the rollout', () =>
    given(anAgent(), requested(), changed({}, { rollout: { phases: [{ percent: 99.99 }] } }))
      .when(claimed())
      .then(['RunStarted', { revision: 2 }]));
});

describe('a unit', () => {
  test('is counted once, whatever becomes of its verdicts', () =>
    given(rolling(), ranOn('candidate'))
      .when(allJudged(false))
      .thenReads(measures, { failures: of(0, 1), issues: of(0, 1), medium: of(0, 1) }));

  test('that is a conversation is a hit at its first bad run, and only once', () =>
    given(rolling(), ranOn('candidate', 'passed', 'a'))
      .when(times(2, ranOn('candidate', 'missed', 'a')))
      .thenReads(measures, { failures: of(0, 0, 1), issues: of(1, 1) }));

  test('that is a conversation is a miss once it has been quiet, and stays one', () => {
    const turn = [ranOn('candidate', 'passed', 'a'), after(5 * MINUTE - 1), steered];
    given(rolling(), turn)
      .when(turn)
      .thenReads(measures, { issues: of(0, 0, 1) });
    given(rolling(), turn, after(1), steered)
      .when(ranOn('candidate', 'failed', 'a'))
      .thenReads(measures, { failures: of(0, 1), issues: of(0, 1) });
  });

  test('that is a conversation is not quiet while a run of it is in flight', () =>
    given(
      rolling(),
      ranOn('candidate', 'passed', 'a'),
      ranOn('candidate', 'in-flight', 'a'),
      after(9 * MINUTE),
      steered,
    )
      .when(after(9 * MINUTE), steered)
      .then());

  test('that is a conversation waits for a run that began just before it would have settled', () =>
    given(rolling(), ranOn('candidate', 'passed', 'a'), after(5 * MINUTE - 1), ranOn('candidate', 'in-flight', 'a'))
      .when(after(1000), steered, (context) => endAs(context, openLeases(context.state)[0].run, 'failed'))
      .thenReads(measures, { failures: of(1, 1) }));

  test.each(['control', 'candidate'])('on the %s counts only in the phase in which it began', (arm) =>
    given(rolling(), ranOn(arm, 'passed', 'a'), advanced, ranOn(arm, 'failed', 'a'), after(5 * MINUTE))
      .when(steered)
      .thenReads(measures, { failures: { [arm]: { trials: 1, hits: 0 } } }),
  );

  test('is taken in the order of starts, after a minute without one that hangs, and that one when it ends', () => {
    const story = [rolling(), ranOn('control', 'in-flight'), ranOn('candidate', 'failed'), after(MINUTE - 1), steered];
    given(story)
      .when()
      .thenReads((state) => Object.keys(measures(state)), []);
    given(story, after(1), steered)
      .when((context) => endAs(context, openLeases(context.state)[0].run, 'missed'))
      .thenReads(measures, { failures: { ...of(1, 1), control: { trials: 1 } }, issues: { control: { hits: 1 } } });
  });

  test('is counted alike in whatever order ends, verdicts and waits come', () => {
    const run = fc.record({
      talk: fc.constantFrom(undefined, 'a', 'b'),
      result: fc.constantFrom('passed', 'missed', 'failed'),
      moments: fc.tuple(fc.nat(9), fc.nat(9), fc.nat(9)).map((moments) => moments.sort()),
    });
    const property = fc.property(fc.array(run, { minLength: 1, maxLength: 8 }), (plan) => {
      const stepsAt = (moment: number) =>
        plan.flatMap(({ talk, result, moments }, at) => {
          const id = (context) => unitOn(context, 'candidate', `run${at}`);
          const labels = (context) => inConversation(talk && unitOn(context, 'candidate', talk));
          const steps: Step[] = [
            (context) => requested({ claim: true, labels: labels(context) }, id(context))(context),
            (context) => endAs(context, id(context), result === 'failed' ? result : 'unjudged'),
            result === 'failed' ? [] : (context) => judge(context, id(context), result === 'passed'),
          ];
          return steps.filter((_, stage) => moments[stage] === moment);
        });
      const story = Array.from({ length: 10 }, (_, moment) => [stepsAt(moment), after(25_000), steered]);
      const unitsWith = (...results: string[]) =>
        new Set(plan.flatMap(({ talk, result }, at) => (results.includes(result) ? [talk ?? at] : []))).size;
      const judged = unitsWith('passed', 'missed');
      given(rolling(), story, after(5 * MINUTE))
        .when(steered)
        .thenReads(measures, {
          failures: of(unitsWith('failed'), unitsWith('passed', 'missed', 'failed')),
          ...(judged > 0 && { issues: of(unitsWith('missed'), judged) }),
        });
    });
    fc.assert(property, { seed: 19, numRuns: 40 });
  });

  test('leaves no timer behind when its rollout ends', () =>
    given(rolling(), ranOn('control', 'passed', 'a'), ranOn('control', 'unjudged'))
      .when(stopped)
      .thenReads((state) => state.scan(dueTimers, [], 10), []));
});

describe('a rollout', () => {
  test.each([
    ['failures', pairs(12, 'passed', 'failed')],
    ['failures', pairs(12, 'unjudged', 'failed')],
    ['issues', pairs(12, 'passed', 'missed')],
    [
      'failures',
      Array.from({ length: 12 }, (_, at) => [
        ranOn('control', 'passed', `c${at}`),
        ranOn('candidate', 'failed', `d${at}`),
      ]),
    ],
  ])('stops on clear evidence of more %s', (measure, story) =>
    given(rolling(), story)
      .when(steered)
      .then(['RolloutEnded', { ending: 'stopped', evidence: { measure, candidate: { trials: 12, hits: 12 } } }]),
  );

  test("counts a failure that is a provider's", () =>
    given(rolling(), (context) => started(unitOn(context, 'candidate', 'run'))(context))
      .when((context) =>
        finished({ outcome: 'failed', cause: 'provider' }, unitOn(context, 'candidate', 'run'))(context),
      )
      .thenReads(measures, { failures: of(1, 1) }));

  test('goes on through an outage of both arms', () =>
    given(rolling(), pairs(20), pairs(20, 'failed')).when(steered).then());

  test('ends a phase when its own units are counted and its time has passed', () => {
    const phases = [
      { percent: 50, runs: 2, minutes: 1 },
      { percent: 50, runs: 2 },
    ];
    given(rolling(phases), pairs(1), after(MINUTE)).when(steered).then();
    given(rolling(phases), pairs(4), after(MINUTE - 1))
      .when(steered)
      .then();
    given(rolling(phases), pairs(4), after(MINUTE)).when(steered).then('RolloutAdvanced');
    given(rolling(phases), pairs(2), after(MINUTE), steered, pairs(2))
      .when(steered)
      .then('RolloutEnded', 'RevisionActivated');
  });

  test('waits for a person in a phase with neither', () =>
    given(rolling(), pairs(3), after(1000 * MINUTE))
      .when(steered)
      .then());

  test('advances on failures alone where there are no criteria, and otherwise needs verdicts', () => {
    const phases = [{ percent: 50, runs: 2 }, { percent: 60 }];
    given(rolling(phases, {}), pairs(2, 'unjudged')).when(steered).then('RolloutAdvanced');
    given(rolling(phases), pairs(2, 'unjudged')).when(steered).then();
  });

  const timed = rolling([{ percent: 50, minutes: 1 }, { percent: 60 }]);

  test.each([
    ['no-data', [], pairs(1)],
    ['paused', [pairs(1), paused], resumed],
    ['judge-down', [pairs(1), pairs(1, 'unjudged')], allJudged(true)],
    ['arm-sizes', [pairs(1), times(25, ranOn('control'))], times(20, ranOn('candidate'))],
    ['judged-shares', [pairs(1), times(14, ranOn('candidate', 'unjudged'), ranOn('control'))], allJudged(true)],
  ])('is held for %s, until that is mended', (reason, story, mending) => {
    const held = [timed, story, after(2 * MINUTE), steered];
    given(held)
      .when()
      .thenReads((state) => [hold(state), findRollout(state, agent).began.length], [reason, 1]);
    given(held, mending).when(steered).then('RolloutAdvanced');
  });
});

describe('a reported run', () => {
  const reported = (arm: Arm, revision: number, positionOf: (start: number) => number | undefined): Step =>
    function* (context) {
      const { split, lastRollout } = findAgent(context.state, agent);
      const id = split ? unitOn(context, arm, context.newId()) : context.newId();
      const position = positionOf(split?.phases[0].position ?? lastRollout.from);
      const report = { id, agent, revision, position, startedAt: context.time, endedAt: context.time };
      yield* recordReport({ ...context, caller: {} }, { ...report, outcome: 'failed' });
    };

  test('counts where its position is inside the rollout and its arm fits', () => {
    const story = () => given(rolling()).when(reported('candidate', 2, (start) => start));
    story().then(['RunReported', { counted: true, stale: false }]);
    story().thenReads(measures, { failures: of(1, 1) });
  });

  test.each([
    ['on the wrong arm', reported('candidate', 1, (start) => start)],
    ['from before the rollout', reported('control', 1, (start) => start - 1)],
    ['from a position to come', reported('control', 1, () => 1000)],
    ['with no position', reported('control', 1, () => undefined)],
  ])('%s is recorded, and not counted', (_, report) => {
    given(rolling())
      .when(report)
      .then(['RunReported', { counted: false }]);
    given(rolling())
      .when(report)
      .thenReads((state) => Object.keys(measures(state)), []);
  });

  test('is held to the share at its position', () => {
    const report = (revision: number): Step =>
      function* (context) {
        const { position } = findAgent(context.state, agent).split.phases[0];
        const labels = inConversation(unitIn(context, 'talk', 5000, 7500));
        const run = { id: 'run', agent, revision, position, labels, startedAt: context.time, endedAt: context.time };
        yield* recordReport({ ...context, caller: {} }, { ...run, outcome: 'completed' });
      };
    given(rolling(), advanced)
      .when(report(1))
      .then(['RunReported', { counted: true, rollout: { phase: 1 } }]);
    given(rolling(), advanced)
      .when(report(2))
      .then(['RunReported', { counted: false }]);
  });

  test('of a stopped candidate is recorded as stale, and not counted', () =>
    given(rolling(), stopped, after(1))
      .when(reported('candidate', 2, (start) => start))
      .then(['RunReported', { revision: 2, counted: false, stale: true }]));
});
