import type { Clock } from '#libs/clock/clock';
import type { RecordReader } from '#libs/domain/state';
import { logClockOf, wasSetBack } from '#libs/domain/timers/log-clock';

/** When a group is decided: `now` by the clock, and the `time` and `clock` of its entries. */
export interface Moment {
  now: number;
  time: string;
  clock?: string;
}

export function momentFor(state: RecordReader, clock: Clock): Moment {
  const last = logClockOf(state);
  const reading = clock.now();
  const now = wasSetBack(last.reading, reading) ? reading : Math.max(reading, last.reading);
  const stamp = Math.max(now, last.stamp);
  return { now, time: new Date(stamp).toISOString(), clock: stamp === now ? undefined : new Date(now).toISOString() };
}
