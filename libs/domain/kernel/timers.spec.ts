import { test } from '@jest/globals';
import { recordDowntime, recordSetBack } from '../runs/downtime.js';
import { after, asking, given, HOUR, MINUTE, START, step } from '../testing/given.js';
import type { Scale } from './log-clock.js';
import type { State } from './state.js';
import { isDue, nextDue, setTimerOn } from './timers.js';

/** As a fold would, at the time of the last event. */
const folding = (change: (state: State) => void) => asking(({ state }) => change(state as State));
const timerOn = (scale: Scale, due: number | undefined, kind = 'bell') =>
  folding((state) => setTimerOn(scale, state, kind, 'one', due));

const tenMinutesDown = [after(10 * MINUTE), step(recordDowntime, [{ since: START, until: START + 10 * MINUTE }], true)];
const anHourBack = [after(-HOUR), step(recordSetBack, START)];

test('a timer is due from its time on', () => {
  const due = asking((context) => isDue(context, 'bell', 'one'));
  given(timerOn('clock', START + HOUR), after(HOUR - 1))
    .when(due)
    .thenAnswers(false);
  given(timerOn('clock', START + HOUR), after(HOUR))
    .when(due)
    .thenAnswers(true);
});

test('a timer that is moved or cleared leaves nothing behind', () => {
  given(timerOn('clock', START))
    .when(timerOn('clock', START + HOUR))
    .thenReads(nextDue, START + HOUR);
  given(timerOn('clock', START)).when(timerOn('clock', undefined)).thenReads(nextDue, Infinity);
});

test('the next that is due may be of any kind', () =>
  given(timerOn('clock', START + HOUR))
    .when(timerOn('clock', START + MINUTE, 'whistle'))
    .thenReads(nextDue, START + MINUTE));

test.each<[Scale, number, number]>([
  ['clock', 0, 0],
  ['elapsed', 0, -60],
  ['uptime', 10, -60],
])('a timer on the scale "%s" moves by %i minutes in downtime, and by %i with the clock', (scale, down, back) => {
  const due = START + 2 * HOUR;
  given(timerOn(scale, due))
    .when(tenMinutesDown)
    .thenReads(nextDue, due + down * MINUTE);
  given(timerOn(scale, due))
    .when(anHourBack)
    .thenReads(nextDue, due + back * MINUTE);
});
