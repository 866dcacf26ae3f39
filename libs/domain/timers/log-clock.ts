import type { Envelope } from '../events.js';
import { type RecordReader, type Records, table } from '../state.js';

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

const logClock = table<[], LogClock>('log_clock');
const NO_ENTRY: LogClock = { stamp: 0, reading: 0, lastActive: 0 };

export function logClockOf(state: RecordReader): LogClock {
  return state.get(logClock, []) ?? NO_ENTRY;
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

export function wasSetBack(reading: number, now: number): boolean {
  return now < reading - SET_BACK_MILLISECONDS;
}
