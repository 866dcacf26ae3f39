import { findAgent } from '../agents/state.js';
import type { Context, Decision } from '../decision.js';
import { findRun, isOpen } from '../runs/state.js';
import type { RecordReader } from '../state.js';
import { latestTick, MOST_TICKS_COUNTED, tickAfter, ticksAfter } from './cron.js';
import { type Schedule, schedules } from './state.js';

function textOf(time: number | undefined): string | null {
  return time === undefined ? null : new Date(time).toISOString();
}

/** Puts every tick that has come on record. Whoever decides first moves `next`, so each fires once on any number of nodes. */
export function* tick(context: Context, id: string): Decision {
  const { state, time } = context;
  const schedule = state.get(schedules, [id]);
  if (!schedule?.next || schedule.next > time) return;
  const { agent, settings } = schedule;
  const [first, now] = [Date.parse(schedule.next), Date.parse(time)];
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
    data: { run, agent, source: 'schedule', schedule: id },
    seals: { input: schedule.input },
  };
}

function reasonToSkip(state: RecordReader, { agent, settings, lastRun }: Schedule): 'paused' | 'overlap' | undefined {
  if (findAgent(state, agent).paused) return 'paused';
  return settings.overlap === 'skip' && lastRun && isOpen(findRun(state, lastRun)) ? 'overlap' : undefined;
}
