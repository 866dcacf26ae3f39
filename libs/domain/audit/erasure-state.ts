import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import { recorded, type Records, table, update } from '../kernel/state.js';
import { setTimerOn } from '../kernel/timers.js';
import { covers, erasedRuns, erasureRequests, hasErasureRequests, requestsFor } from '../runs/forgotten.js';
import { runs } from '../runs/state.js';
import { coversTrace } from '../traces/forgotten.js';
import { traces } from '../traces/state.js';

export const ERASURE_TIMER = 'erasure';
/** The request does the work itself. The timer is for a node that stops meanwhile. */
const RESUME_MILLISECONDS = 5000;

/** For each thing that keeps a piece from being erased, the erasures that wait for its end. */
const waits = table<[id: string], string[]>('erasure_waits');

function wake(state: Records, hash: string, position: number, after = 0): void {
  update(state, erasureRequests, [hash], { wokenAt: position });
  setTimerOn('elapsed', state, ERASURE_TIMER, hash, timeOn(state, 'elapsed') + after);
}

function release(state: Records, id: string, { position }: Event): void {
  const waiting = state.get(hasErasureRequests, []) && state.get(waits, [id]);
  if (!waiting) return;
  state.delete(waits, [id]);
  for (const hash of waiting) wake(state, hash, position);
}

export const personErasureFold: Fold = {
  // Only a record that exists stays in the cache.
  LogStarted: (state) => state.put(hasErasureRequests, [], false),
  ErasureRequested(state, { data, seals: { note }, position }) {
    const done = { runs: 0, pieces: 0, position: null };
    state.put(hasErasureRequests, [], true);
    state.put(erasureRequests, [data.hash], { ...data, note, position, wokenAt: position, done });
    wake(state, data.hash, position, RESUME_MILLISECONDS);
  },
  RunsErased(state, { data: { runs: ids, pieces, hash, inUseBy }, position }) {
    for (const id of ids)
      if (hash || !state.get(erasedRuns, [id])) state.put(erasedRuns, [id], hash ? 'person' : 'age');
    if (hash === undefined) return;
    for (const id of inUseBy) state.put(waits, [id], [...new Set(state.get(waits, [id])).add(hash)]);
    const { done } = recorded(state, erasureRequests, [hash]);
    update(state, erasureRequests, [hash], {
      // Its ContentErased stands just before it.
      done: {
        runs: done.runs + ids.length,
        pieces: done.pieces + pieces,
        position: pieces ? position - 1 : done.position,
      },
    });
  },
  ErasureFinished(state, { data: { hash, through } }) {
    if (recorded(state, erasureRequests, [hash]).wokenAt <= through)
      setTimerOn('elapsed', state, ERASURE_TIMER, hash, undefined);
  },
  // Its spans may be in the store.
  RunReported(state, { data, position }) {
    for (const request of requestsFor(state, data.labels))
      if (covers(request, recorded(state, runs, [data.run]))) wake(state, request.hash, position);
  },
  SpansReceived(state, { data, position }) {
    if (!state.get(hasErasureRequests, [])) return;
    for (const { run } of data.traces) {
      const trace = recorded(state, traces, [run]);
      if (trace.textlessFrom === 0) continue;
      for (const request of requestsFor(state, trace.labels))
        if (coversTrace(request, trace)) wake(state, request.hash, position);
    }
  },
  RunFinished: (state, event) => release(state, event.data.run, event),
  ToolCallFinished: (state, event) => release(state, event.data.call, event),
  ToolCallSettled: (state, event) => release(state, event.data.call, event),
  TrialConcluded: (state, event) => release(state, event.data.trial, event),
  ScheduleChanged: (state, event) => release(state, event.data.schedule, event),
  ScheduleRemoved: (state, event) => release(state, event.data.schedule, event),
  TriggerLabelled: (state, event) => release(state, event.data.trigger, event),
  TriggerRemoved: (state, event) => release(state, event.data.trigger, event),
  SettingsChanged: (state, event) => release(state, event.data.agent, event),
};
