import type { Fold } from '../fold.js';
import type { RecordReader, Records } from '../state.js';
import { setTimer } from '../timers/state.js';
import { type Guard, guardOf, hasSeenEnough, heldUntil, nextInLine, passOverTime, progressOf } from './state.js';

/** Its id is the agent. */
export const GUARD_TIMER = 'guard';

function dueOf(state: RecordReader, guard: Guard, time: string): number | undefined {
  if (guard.end) return undefined;
  const progress = progressOf(state, guard);
  if (hasSeenEnough(guard, progress)) return Date.parse(time);
  const next = nextInLine(state, guard, progress);
  const due = Math.min(next ? passOverTime(next) : Infinity, heldUntil(progress) ?? Infinity);
  return due === Infinity ? undefined : due;
}

function timeGuard(state: Records, { data, time }: { data: { agent: string }; time: string }): void {
  const guard = guardOf(state, data.agent);
  if (guard) setTimer(state, GUARD_TIMER, data.agent, dueOf(state, guard, time));
}

export const guardTimerFold: Fold = {
  RunStarted: timeGuard,
  RunFinished: timeGuard,
  RunEvaluated: timeGuard,
  GuardPassedOver: timeGuard,
  GuardEnded: timeGuard,
  RevisionActivated: timeGuard,
  RevisionRolledBack: timeGuard,
};
