import type { Context } from './decision.js';
import { offsetOf, type Scale, timeOn } from './log-clock.js';
import { type RecordReader, type Records, type StateReader, table } from './state.js';

/** Something that is owed at a time: a tick to fire, an alert to send. */
export interface Timer {
  kind: string;
  id: string;
  /** In milliseconds on its scale, which all timers of a kind share. */
  due: number;
  scale: Scale;
  /** The time of day that `setTimer` was given. */
  asked?: number;
}

export const timers = table<[kind: string, id: string], Timer>('timers');

/** The due index, from which the scheduler learns when to wake. */
export const dueTimers = table<[kind: string, due: number, id: string], Timer>('due_timers');

const timersSet = table<[], Record<string, number>>('timers_set');

/** While this count stands still, nothing of its kind has come to be due sooner. It costs far less than a scan. */
export function countOfTimersSet(state: RecordReader, kind: string): number {
  return state.get(timersSet, [])?.[kind] ?? 0;
}

/**
 * For folds. Sets or moves a timer to a time of day, or clears it when that is undefined. If the clock is then set
 * back, the wait keeps its length.
 */
export function setTimer(state: Records, kind: string, id: string, asked: number | undefined): void {
  if (asked === undefined) return setTimerOn('elapsed', state, kind, id, undefined);
  if (state.get(timers, [kind, id])?.asked !== asked)
    put(state, { kind, id, due: Math.ceil(timeOn(state, 'elapsed', asked)), scale: 'elapsed', asked });
}

/** The same, with `due` on a scale of the caller's choice. */
export function setTimerOn(scale: Scale, state: Records, kind: string, id: string, due: number | undefined): void {
  const before = state.get(timers, [kind, id]);
  if (before?.due === due) return;
  if (due !== undefined) return put(state, { kind, id, due: Math.ceil(due), scale });
  if (before) state.delete(dueTimers, [kind, before.due, id]);
  state.delete(timers, [kind, id]);
}

function put(state: Records, timer: Timer): void {
  const { kind, id, due } = timer;
  const before = state.get(timers, [kind, id]);
  if (before) state.delete(dueTimers, [kind, before.due, id]);
  state.put(timers, [kind, id], timer);
  state.put(dueTimers, [kind, due, id], timer);
  state.put(timersSet, [], { ...state.get(timersSet, []), [kind]: countOfTimersSet(state, kind) + 1 });
}

/** When it is due by the clock, as things stand. */
export function dueAt(state: RecordReader, { due, scale }: Timer): number {
  return due - offsetOf(state, scale);
}

/** Decisions ask this, and compare no stored time with the clock, which may have been wrong when that was stored. */
export function isDue({ state, now }: Context, kind: string, id: string): boolean {
  const timer = state.get(timers, [kind, id]);
  return timer !== undefined && dueAt(state, timer) <= now;
}

/** The first timer of each kind. */
export function* firstTimers(state: StateReader): Generator<Timer> {
  for (let [first] = state.scan(dueTimers, [], 1); first; [first] = state.scan(dueTimers, [], 1, [first.kind]))
    yield first;
}

/** When the next timer of any kind is due by the clock, or Infinity. */
export function nextDue(state: StateReader): number {
  return Math.min(...Array.from(firstTimers(state), (timer) => dueAt(state, timer)));
}
