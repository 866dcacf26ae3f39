import { describe, test } from '@jest/globals';
import { createTrigger, deliver } from '../scheduling/triggers.js';
import { after, by, given, HOUR, MINUTE, SECOND, START, step, type Step, withId } from '../testing/given.js';
import { claimed, finished, requested, run, started, tested } from '../testing/run-steps.js';
import { agent, anAgent, paused, resumed, settings } from '../testing/steps.js';
import { recordDowntime, recordSetBack } from './downtime.js';
import { expireOverdue } from './ending.js';
import { type LaneKind, laneName } from './waiting.js';

const overdue = (kind: LaneKind = 'api') => step(expireOverdue, laneName({ agent, kind }));
const down = (milliseconds: number, outage = false): Step => [
  after(milliseconds),
  by('@server', (context) =>
    recordDowntime(context, [{ since: context.now - milliseconds, until: context.now, outage }]),
  ),
];

/** After the history, the run has just so long left to wait. */
function expiresAfter(history: Step, left: number, kind?: LaneKind, id = run) {
  given(history, after(left - 1))
    .when(overdue(kind))
    .then();
  given(history, after(left))
    .when(overdue(kind))
    .then(['RunFinished', { run: id, outcome: 'expired', reason: 'out-of-patience' }]);
}

const waiting = [anAgent(), requested()];

describe('patience', () => {
  test('is an hour for each run', () => {
    const two = [waiting, after(10 * MINUTE), requested({}, 'run-2')];
    expiresAfter(two, 50 * MINUTE);
    expiresAfter([two, after(50 * MINUTE), overdue()], 10 * MINUTE, 'api', 'run-2');
  });

  test('that is changed holds for the runs that already wait', () =>
    expiresAfter([waiting, settings({ patienceSeconds: 300 })], 5 * MINUTE));

  test('ends when the run starts', () => given(waiting, claimed(), after(HOUR)).when(overdue()).then());

  test('stands still in a pause', () => {
    const long = [waiting, after(20 * MINUTE), paused, after(5 * HOUR)];
    given(long).when(overdue()).then();
    expiresAfter([long, resumed], 40 * MINUTE);
  });

  test('of a simulated test goes on in a pause, which does not hold it', () =>
    expiresAfter([anAgent(), paused, tested(1)], HOUR, 'simulated-test'));

  test('of a delivery to a paused agent begins at the resume', () => {
    const webhook = withId('hook', step(createTrigger, agent, { kind: 'webhook' }));
    const delivered = withId(run, step(deliver, { trigger: 'hook', id: 'first', hash: 'first', input: 7 }));
    expiresAfter([anAgent(), webhook, paused, after(HOUR), delivered, after(5 * HOUR), resumed], HOUR, 'webhook');
  });

  test('stands still in downtime', () => expiresAfter([waiting, after(20 * MINUTE), down(10 * HOUR)], 40 * MINUTE));

  test('leaves out downtime inside a pause once', () =>
    expiresAfter([waiting, paused, down(10 * HOUR), resumed], HOUR));

  test('keeps its length when the clock is set back', () =>
    expiresAfter([waiting, after(-10 * HOUR), step(recordSetBack, START)], HOUR));
});

describe('downtime', () => {
  test('is recorded where something waited through a second of it', () => {
    given(waiting).when(down(SECOND)).then('DowntimeRecorded');
    given(waiting)
      .when(down(SECOND - 1))
      .then();
    given(anAgent()).when(down(HOUR)).then();
  });

  test('never counts from before the last entry, when some node was serving', () =>
    given(waiting, after(MINUTE))
      .when(step(recordDowntime, [{ since: START - HOUR, until: START + MINUTE }]))
      .then(['DowntimeRecorded', { since: '2027-01-04T09:30:00.000Z', until: '2027-01-04T09:31:00.000Z' }]));

  test('matters to a lease only if the node stayed up', () => {
    given(anAgent(), started()).when(down(MINUTE)).then();
    given(anAgent(), started())
      .when(down(MINUTE, true))
      .then(['DowntimeRecorded', { outage: true }]);
  });

  test("uses up none of a run's seconds", () =>
    given(anAgent({ limits: { seconds: 10 } }), started(), down(HOUR), after(9 * SECOND))
      .when(finished())
      .then(['RunFinished', { outcome: 'completed' }]));
});
