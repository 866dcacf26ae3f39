import type { Context, Decision } from '../kernel/decision.js';
import { logClockOf } from '../kernel/log-clock.js';
import type { StateReader } from '../kernel/state.js';
import { firstTimers } from '../kernel/timers.js';
import { hasOpenLeases } from './in-flight.js';

const SHORTEST_DOWNTIME_MILLISECONDS = 1000;

/** Time on the clock in which a node could serve nobody. */
export interface Gap {
  since: number;
  until: number;
  /** The node was up, and its store or its process stood still. Otherwise it was down, or its clock leapt. */
  outage?: boolean;
}

/** Whether anything but a lease waits that downtime must not count against. */
export function isTimingUptime(state: StateReader): boolean {
  return [...firstTimers(state)].some(({ scale }) => scale === 'uptime');
}

/**
 * Gaps count only from the last entry on, since some node was serving then, or has recorded them. They are left off the
 * log where they are short or nothing waited through them, unless `always`.
 */
export function* recordDowntime({ state, now }: Context, gaps: Gap[], always = false): Decision {
  let [until, length, outage] = [Math.min(logClockOf(state).lastActive, now), 0, false];
  for (const gap of gaps.toSorted((a, b) => a.since - b.since)) {
    const added = Math.min(gap.until, now) - Math.max(gap.since, until);
    if (added <= 0) continue;
    until = Math.min(gap.until, now);
    length += added;
    outage ||= gap.outage === true;
  }
  const isLong = length >= SHORTEST_DOWNTIME_MILLISECONDS;
  if (!always && !(isLong && (isTimingUptime(state) || (outage && hasOpenLeases(state))))) return;
  yield {
    type: 'DowntimeRecorded',
    data: { since: new Date(until - length).toISOString(), until: new Date(until).toISOString(), outage },
  };
}

/** The writer has found that `now` lies before the last entry. */
export function* recordSetBack({ now }: Context, from: number): Decision {
  yield { type: 'ClockSetBack', data: { from: new Date(from).toISOString(), to: new Date(now).toISOString() } };
}
