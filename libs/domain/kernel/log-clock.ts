import type { Envelope } from './event.js';
import type { Fold } from './fold.js';
import { type RecordReader, type Records, table } from './state.js';

/** A clock that is behind the log by less is waited for, since the clocks of nodes differ a little. */
const SET_BACK_MILLISECONDS = 5 * 60_000;

/** What the log's last entries say of the time, in milliseconds since 1970. */
interface LogClock {
  stamp: number;
  /** What the clock said at the last entry. */
  reading: number;
  /** The same, but for what a server appends as it starts. */
  lastActive: number;
}

/**
 * What a wait is measured in. `clock` is the time of day. `elapsed` goes on where the clock is set back, and `uptime`
 * also stands still in downtime. Each is the clock plus an offset, so neither event has to move any timer.
 */
export type Scale = 'clock' | 'elapsed' | 'uptime';

const logClock = table<[], LogClock>('log_clock');
const offsets = table<[], Record<Scale, number>>('clock_offsets');
const NO_ENTRY: LogClock = { stamp: 0, reading: 0, lastActive: 0 };

export function logClockOf(state: RecordReader): LogClock {
  return state.get(logClock, []) ?? NO_ENTRY;
}

export function offsetOf(state: RecordReader, scale: Scale): number {
  return state.get(offsets, [])?.[scale] ?? 0;
}

/** A reading of the clock on that scale. For folds it defaults to that of the event in hand. */
export function timeOn(state: RecordReader, scale: Scale, reading = logClockOf(state).reading): number {
  return reading + offsetOf(state, scale);
}

/** Where an entry's `time` stands still after a wild one, this is the true time. Otherwise it is undefined. */
export function trueTimeOf({ time, clock }: Envelope): string | undefined {
  return clock !== undefined && Date.parse(clock) < Date.parse(time) ? clock : undefined;
}

/** It is 0 where the clock was set back in between. */
export function millisecondsBetween(start: string, end: string): number {
  return Math.max(0, Date.parse(end) - Date.parse(start));
}

export function wasSetBack(reading: number, now: number): boolean {
  return now < reading - SET_BACK_MILLISECONDS;
}

/** For every event, before any fold. */
export function followClock(state: Records, { time, clock, actor }: Envelope): void {
  const before = logClockOf(state);
  const stamp = Date.parse(time);
  const reading = clock === undefined ? stamp : Date.parse(clock);
  const lastActive = actor === '@server' ? before.lastActive : reading;
  if (reading !== before.reading || stamp !== before.stamp || lastActive !== before.lastActive)
    state.put(logClock, [], { stamp, reading, lastActive });
}

function shift(state: Records, elapsed: number, uptime: number): void {
  state.put(offsets, [], {
    clock: 0,
    elapsed: offsetOf(state, 'elapsed') + elapsed,
    uptime: offsetOf(state, 'uptime') + uptime,
  });
}

export const offsetFold: Fold = {
  ClockSetBack(state, { data }) {
    const by = Date.parse(data.from) - Date.parse(data.to);
    shift(state, by, by);
  },
  DowntimeRecorded: (state, { data }) => shift(state, 0, Date.parse(data.since) - Date.parse(data.until)),
};
