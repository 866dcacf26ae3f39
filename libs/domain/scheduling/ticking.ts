import { findAgent } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { RecordReader } from '../kernel/state.js';
import { timers } from '../kernel/timers.js';
import { findRun, isOpen } from '../runs/state.js';
import { latestTick, MOST_TICKS_COUNTED, tickAfter, ticksAfter } from './cron.js';
import { firedTicks, type Schedule, schedules, TICK_TIMER } from './schedule-state.js';

/** The longest that a schedule keeps silent after the clock is set back, so as to repeat no tick. */
const LONGEST_REPEAT_MILLISECONDS = 3_600_000;

function textOf(time: number | undefined): string | null {
  return time === undefined ? null : new Date(time).toISOString();
}

/** Puts every tick that has come on record. Whoever decides first moves `next`, so each fires once on any number of nodes. */
export function* tick(context: Context, id: string): Decision {
  const { state, now } = context;
  const [schedule, due] = [state.get(schedules, [id]), state.get(timers, [TICK_TIMER, id])?.due ?? Infinity];
  if (!schedule?.next || due > now) return;
  const { agent, settings } = schedule;
  const first = Date.parse(schedule.next);
  if (due < first) return yield* goOnFrom(state, schedule, due);
  const latest = latestTick(settings, first, now);
  const next = tickAfter(settings, latest);
  const tooOld = now - latest >= settings.catchUpSeconds * 1000;

  const missedUntil = tooOld ? next : latest;
  if (missedUntil !== first) {
    const count = 1 + ticksAfter(settings, first, MOST_TICKS_COUNTED, missedUntil).length;
    const counted = { count: Math.min(count, MOST_TICKS_COUNTED), more: count > MOST_TICKS_COUNTED };
    yield {
      type: 'TicksMissed',
      data: { schedule: id, agent, first: schedule.next, ...counted, next: textOf(missedUntil) },
    };
  }
  if (tooOld) return;

  const data = { schedule: id, agent, tick: new Date(latest).toISOString(), next: textOf(next) };
  const reason = reasonToSkip(state, schedule);
  if (reason) return yield { type: 'TickSkipped', data: { ...data, reason } };
  const run = context.newId();
  yield { type: 'TickFired', data: { ...data, run } };
  yield {
    type: 'RunRequested',
    data: { run, agent, source: 'schedule', schedule: id, labels: schedule.labels?.hashes },
    seals: { input: schedule.input, ...schedule.labels?.seals },
  };
}

/** The clock was set back to `time`, so the schedule's next tick may lie in a time that was wrong. */
function* goOnFrom(state: RecordReader, { id, agent, settings, input, labels }: Schedule, time: number): Decision {
  let next = tickAfter(settings, time);
  const fired = state.get(firedTicks, [id]);
  if (fired && next !== undefined) {
    const [first, last] = [Date.parse(fired.first), Date.parse(fired.last)];
    if (first <= next && next <= last && last - next <= LONGEST_REPEAT_MILLISECONDS) next = tickAfter(settings, last);
  }
  yield {
    type: 'ScheduleChanged',
    data: { schedule: id, agent, ...settings, next: textOf(next), labels: labels?.hashes },
    seals: { input, ...labels?.seals },
  };
}

function reasonToSkip(state: RecordReader, { agent, settings, lastRun }: Schedule): 'paused' | 'overlap' | undefined {
  if (findAgent(state, agent).paused) return 'paused';
  return settings.overlap === 'skip' && lastRun && isOpen(findRun(state, lastRun)) ? 'overlap' : undefined;
}
