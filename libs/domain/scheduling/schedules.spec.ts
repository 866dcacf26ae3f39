// Each story begins on Monday 2027-01-04, at 09:30 UTC.
import { describe, expect, test } from '@jest/globals';
import { recorded, type StateReader } from '../kernel/state.js';
import { recordSetBack } from '../runs/downtime.js';
import { after, type Expected, given, HOUR, MINUTE, step, type Step, withId } from '../testing/given.js';
import { changed, rolledBack } from '../testing/release-steps.js';
import { claimed, interrupted, run, theRun } from '../testing/run-steps.js';
import { agent, anAgent, aStagingCopy, paused, resumed } from '../testing/steps.js';
import { ScheduleSettings } from './schedule-events.js';
import { schedules } from './schedule-state.js';
import { changeSchedule, createSchedule, removeSchedule } from './schedules.js';
import { tick } from './ticking.js';

const at = (time: string) => `2027-01-04T${time}:00.000Z`;
const scheduled = (cron: string, more = {}, name = agent) =>
  withId('schedule-1', step(createSchedule, name, { cron, ...more }));
const theSchedule = (state: StateReader) => recorded(state, schedules, ['schedule-1']);
const rescheduled =
  (wanted: Partial<ScheduleSettings>, read?: number): Step =>
  (context) =>
    changeSchedule(context, theSchedule(context.state), wanted, read);
const removed =
  (read?: number): Step =>
  (context) =>
    removeSchedule(context, theSchedule(context.state), read);
const woken = (id = run) => withId(id, step(tick, 'schedule-1'));

const hourly = (more = {}) => [anAgent(), scheduled('0 * * * *', more)];
const fired = (time: string): Expected[] => [
  ['TickFired', { tick: at(time) }],
  ['RunRequested', { source: 'schedule' }],
];

describe('a tick', () => {
  test('fires at its time, once, however many nodes wake for it', () => {
    given(hourly(), after(30 * MINUTE - 1))
      .when(woken())
      .then();
    given(hourly(), after(30 * MINUTE))
      .when(woken(), woken('run-2'))
      .then(...fired('10:00'));
  });

  test("gives its run the schedule's input, and the revision that is active at the start", () =>
    given(
      hourly({ input: 'Report' }),
      rescheduled({ overlap: 'allow' }),
      changed(),
      changed(),
      rolledBack(),
      after(30 * MINUTE),
    )
      .when(woken(), claimed())
      .thenExpect(({ state, pieces }) => {
        const { schedule, pin, input } = theRun(state);
        expect([schedule, pin?.revision, pieces.get(input!)]).toEqual(['schedule-1', 2, 'Report']);
      }));

  test('is skipped while the last run is open, unless overlap is allowed', () => {
    const next = [after(30 * MINUTE), woken(), after(HOUR)];
    given(hourly(), next)
      .when(woken('run-2'))
      .then(['TickSkipped', { reason: 'overlap', next: at('12:00') }]);
    given(hourly(), next, interrupted())
      .when(woken('run-2'))
      .then(...fired('11:00'));
    given(hourly({ overlap: 'allow' }), next)
      .when(woken('run-2'))
      .then(...fired('11:00'));
  });

  test('is skipped while the agent is paused, and the next fires after a resume', () =>
    given(hourly(), paused, after(30 * MINUTE))
      .when(woken(), resumed, woken(), after(HOUR), woken())
      .then(['TickSkipped', { reason: 'paused' }], 'AgentResumed', ...fired('11:00')));

  test('never comes to a schedule that is off, removed, or of a staging copy', () => {
    const copy = [anAgent(), aStagingCopy, scheduled('0 * * * *', {}, 'copy')];
    for (const history of [[hourly(), rescheduled({ enabled: false })], [hourly(), removed()], copy])
      given(history, after(HOUR)).when(woken()).then();
  });
});

describe('after downtime', () => {
  test('the latest tick fires, and the rest are missed in one event', () =>
    given(hourly(), after(4 * HOUR))
      .when(woken())
      .then(['TicksMissed', { first: at('10:00'), count: 3, more: false }], ...fired('13:00')));

  test('a tick that is too old is only on record, and how old can be set', () => {
    const daily = (more = {}) => [anAgent(), scheduled('0 10 * * *', more), after(90 * MINUTE)];
    given(daily())
      .when(woken())
      .then(['TicksMissed', { count: 1, next: '2027-01-05T10:00:00.000Z' }]);
    given(daily({ catchUpSeconds: 7200 }))
      .when(woken())
      .then(...fired('10:00'));
  });

  test('a year of missed seconds is one event and one run', () =>
    given(anAgent(), scheduled('* * * * * *', { timeZone: 'Europe/Berlin' }), after(365 * 24 * HOUR))
      .when(woken())
      .then(
        ['TicksMissed', { first: '2027-01-04T09:30:01.000Z', count: 100, more: true }],
        ['TickFired', { tick: '2028-01-04T09:30:00.000Z' }],
        'RunRequested',
      ));
});

describe('a change', () => {
  test('goes on from the next tick after it', () => {
    given(hourly(), after(30 * MINUTE), woken())
      .when(rescheduled({ cron: '0 */3 * * *' }))
      .then(['ScheduleChanged', { next: at('12:00') }]);
    given(hourly({ enabled: false }), after(2 * HOUR))
      .when(rescheduled({ enabled: true }), woken())
      .then(['ScheduleChanged', { next: at('12:00') }]);
  });

  test('or a removal loses no tick that has come', () => {
    given(hourly(), after(30 * MINUTE))
      .when(rescheduled({ overlap: 'allow' }))
      .then(...fired('10:00'), 'ScheduleChanged');
    given(hourly(), after(30 * MINUTE))
      .when(removed())
      .then(...fired('10:00'), 'ScheduleRemoved');
  });

  test('is made stale by another change, and not by a tick', () => {
    for (const change of [rescheduled({ enabled: false }, 1), removed(1)])
      given(hourly(), rescheduled({ overlap: 'allow' }))
        .when(change)
        .thenRefused('stale-version', { version: 2 });
    given(hourly(), after(30 * MINUTE), woken())
      .when(removed(1))
      .then('ScheduleRemoved');
  });

  test('to what is already so appends nothing', () =>
    given(hourly())
      .when(rescheduled({ enabled: true }))
      .then());
});

describe('when the clock is set back', () => {
  const setBack = (by: number): Step => [after(-by), (context) => recordSetBack(context, context.now + by)];

  test('a schedule goes on by the clock', () =>
    given(hourly(), setBack(5 * HOUR))
      .when(woken())
      .then(['ScheduleChanged', { next: at('05:00') }]));

  test('a tick that has just fired is not repeated', () =>
    given(hourly(), after(30 * MINUTE), woken(), setBack(10 * MINUTE))
      .when(woken())
      .then(['ScheduleChanged', { next: at('11:00') }]));
});

test.each([
  ['61 * * * *', 'UTC', 'minute: 61'],
  ['* * *', 'UTC', 'five fields'],
  ['2027-05-01T00:00:00', 'UTC', 'five fields'],
  ['0 0 30 2 *', 'UTC', 'never fire'],
  ['* * * * *', 'Mars/Olympus', 'not an IANA time zone'],
])('"%s" in %s is refused with its cause', (cron, timeZone, cause) =>
  given(anAgent()).when(scheduled(cron, { timeZone })).thenRefused('invalid', cause),
);
