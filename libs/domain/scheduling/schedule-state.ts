import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { labelsOf, type SealedLabels } from '../kernel/labels.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, type Records, scanAll, type State, table, update } from '../kernel/state.js';
import { dueTimers, setTimerOn } from '../kernel/timers.js';
import type { scheduleEvents, ScheduleSettings } from './schedule-events.js';
import { findWired, type Wired } from './wiring.js';

export const TICK_TIMER = 'tick';

export interface Schedule extends Wired {
  settings: ScheduleSettings;
  input?: Seal;
  labels?: SealedLabels;
  /** The first tick that is not yet on record. Null while it is switched off. */
  next: string | null;
  lastRun?: string;
}

export const schedules = table<[id: string], Schedule>('schedules');

function wholeOf({
  data,
  seals,
}: Event<'ScheduleCreated' | 'ScheduleChanged'>): Omit<Schedule, 'version' | 'createdBy' | 'createdAt'> {
  const { schedule: id, agent, next, labels, ...settings } = data;
  return { id, agent, settings, input: seals.input, labels: labelsOf({ data, seals }), next };
}

function passTick(state: Records, { data }: Event<'TickSkipped' | 'TicksMissed'>): void {
  update(state, schedules, [data.schedule], { next: data.next });
}

export const scheduleFold: Fold<keyof typeof scheduleEvents> = {
  ScheduleCreated(state, event) {
    const made = { version: 1, createdBy: event.actor, createdAt: event.time };
    state.put(schedules, [event.data.schedule], { ...wholeOf(event), ...made });
  },
  ScheduleChanged(state, event) {
    const { id, version } = recorded(state, schedules, [event.data.schedule]);
    update(state, schedules, [id], { ...wholeOf(event), version: version + 1 });
  },
  ScheduleRemoved: (state, { data }) => state.delete(schedules, [data.schedule]),
  TickFired: (state, { data }) => update(state, schedules, [data.schedule], { next: data.next, lastRun: data.run }),
  TickSkipped: passTick,
  TicksMissed: passTick,
};

function setTickTimer(state: Records, { data }: { data: { schedule: string; next?: string | null } }): void {
  setTimerOn('clock', state, TICK_TIMER, data.schedule, data.next ? Date.parse(data.next) : undefined);
}

/** A schedule's latest ticks that fired with none left out between them. */
export const firedTicks = table<[id: string], { first: string; last: string; next: string | null }>('fired_ticks');

export const tickTimerFold: Fold<keyof typeof scheduleEvents, State> = {
  ScheduleCreated: setTickTimer,
  ScheduleChanged: setTickTimer,
  ScheduleRemoved: setTickTimer,
  TickFired(state, event) {
    const { schedule, tick, next } = event.data;
    const before = state.get(firedTicks, [schedule]);
    state.put(firedTicks, [schedule], { first: before?.next === tick ? before.first : tick, last: tick, next });
    setTickTimer(state, event);
  },
  TickSkipped: setTickTimer,
  TicksMissed: setTickTimer,
  // A fold has no cron, so each schedule is woken to find its next tick again.
  ClockSetBack(state, { data }) {
    const all = [...scanAll(state, dueTimers, [TICK_TIMER], ({ kind, due, id }) => [kind, due, id])];
    for (const { id, due } of all) setTimerOn('clock', state, TICK_TIMER, id, Math.min(due, Date.parse(data.to)));
  },
};

export function findSchedule(state: RecordReader, { agent, schedule }: { agent: string; schedule: string }): Schedule {
  return findWired(state, schedules, 'schedule', { agent, id: schedule });
}
