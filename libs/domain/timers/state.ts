import { type RecordReader, type Records, type StateReader, table } from '../state.js';

/** Something that is owed at a time: a tick to fire, an alert to send. */
export interface Timer {
  kind: string;
  id: string;
  /** Milliseconds since 1970. */
  due: number;
}

export const timers = table<[kind: string, id: string], Timer>('timers');

/** The due index, from which the scheduler learns when to wake. */
export const dueTimers = table<[kind: string, due: number, id: string], Timer>('due_timers');

const timersSet = table<[], Record<string, number>>('timers_set');

/** While this count stands still, nothing of its kind has come to be due sooner. It costs far less than a scan. */
export function countOfTimersSet(state: RecordReader, kind: string): number {
  return state.get(timersSet, [])?.[kind] ?? 0;
}

/** For folds. Sets or moves a timer, or clears it when `due` is undefined. */
export function setTimer(state: Records, kind: string, id: string, due: number | undefined): void {
  const before = state.get(timers, [kind, id]);
  if (before?.due === due) return;
  if (before) state.delete(dueTimers, [kind, before.due, id]);
  if (due === undefined) return state.delete(timers, [kind, id]);
  const timer = { kind, id, due: Math.ceil(due) };
  state.put(timers, [kind, id], timer);
  state.put(dueTimers, [kind, timer.due, id], timer);
  state.put(timersSet, [], { ...state.get(timersSet, []), [kind]: countOfTimersSet(state, kind) + 1 });
}

/** When the next timer of any kind is due, or Infinity. */
export function nextDue(state: StateReader): number {
  let due = Infinity;
  for (let [first] = state.scan(dueTimers, [], 1); first; [first] = state.scan(dueTimers, [], 1, [first.kind]))
    due = Math.min(due, first.due);
  return due;
}
