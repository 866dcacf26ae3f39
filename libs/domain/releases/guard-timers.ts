import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import { recorded, type RecordReader, type Records, table } from '../kernel/state.js';
import { setTimerOn } from '../kernel/timers.js';
import { whenRunEnds } from '../runs/state.js';
import { type Guard, guardOf, hasSeenEnough, isHeld, nextInLine, progressOf, watchingGuard } from './guard-state.js';

/** Its id is the agent. */
export const GUARD_TIMER = 'guard';

const PATIENCE_MILLISECONDS = 10 * 60_000;

/** In uptime: when the guard stops waiting for a run to end, or for the verdicts of one that has. */
const passOverTimes = table<[run: string], number>('pass_over_times');

/** In uptime: when the guard stops holding back the rise that it sees. */
const holdEnds = table<[agent: string, revision: number], number>('hold_ends');

export function heldUntil(state: RecordReader, guard: Guard): number | undefined {
  return isHeld(progressOf(state, guard)) ? state.get(holdEnds, [guard.agent, guard.revision]) : undefined;
}

function dueOf(state: RecordReader, guard: Guard): number | undefined {
  if (guard.end) return undefined;
  const progress = progressOf(state, guard);
  if (hasSeenEnough(guard, progress)) return timeOn(state, 'uptime');
  const next = nextInLine(state, guard, progress);
  const due = Math.min(
    next ? recorded(state, passOverTimes, [next.run]) : Infinity,
    heldUntil(state, guard) ?? Infinity,
  );
  return due === Infinity ? undefined : due;
}

function timeGuard(state: Records, { data }: { data: { agent: string } }): void {
  const guard = guardOf(state, data.agent);
  if (!guard) return;
  const key: [string, number] = [guard.agent, guard.revision];
  if (!progressOf(state, guard).rise) state.delete(holdEnds, key);
  else if (!state.get(holdEnds, key)) state.put(holdEnds, key, timeOn(state, 'uptime') + PATIENCE_MILLISECONDS);
  setTimerOn('uptime', state, GUARD_TIMER, data.agent, dueOf(state, guard));
}

function beginToWait(state: Records, event: { data: { agent: string; run: string } }): void {
  if (!watchingGuard(state, event.data.agent)) return;
  state.put(passOverTimes, [event.data.run], timeOn(state, 'uptime') + PATIENCE_MILLISECONDS);
  timeGuard(state, event);
}

export const guardTimerFold: Fold = {
  RunStarted: beginToWait,
  ...whenRunEnds(beginToWait),
  RunEvaluated: timeGuard,
  GuardPassedOver: timeGuard,
  GuardEnded: timeGuard,
  RevisionActivated: timeGuard,
  RevisionRolledBack: timeGuard,
};
