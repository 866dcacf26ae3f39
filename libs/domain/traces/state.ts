import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, type Records, table } from '../kernel/state.js';
import { setTimerOn, timers } from '../kernel/timers.js';

/** The spans that have been stored for one run. It outlasts the run's end, to tell a repeat and to serve an erasure. */
export interface Trace {
  /** As its first spans named them. */
  agent: string;
  revision: number;
  spanIds: string[];
  bytes: number;
  pieces: Seal[];
  hasRoot: boolean;
}

export const traces = table<[run: string], Trace>('traces');

export const TRACE_TIMER = 'trace';
/** Nothing says that a trace is complete, and a span may be exported after its root. */
const AFTER_ROOT_MILLISECONDS = 5000;
const QUIET_MILLISECONDS = 60 * 60_000;

export function isAwaitingSpans(state: RecordReader, run: string): boolean {
  return state.get(timers, [TRACE_TIMER, run]) !== undefined;
}

/** A run's spans hold a copy of its text, so they are erased with any of it. */
export function spanPiecesOf(state: RecordReader, run: string): Seal[] {
  return state.get(traces, [run])?.pieces ?? [];
}

/** In uptime, since an exporter can send nothing while the server is away. */
function endAfter(state: Records, run: string, milliseconds?: number): void {
  setTimerOn('uptime', state, TRACE_TIMER, run, milliseconds && timeOn(state, 'uptime') + milliseconds);
}

export const traceFold: Fold<'SpansReceived' | 'TraceDropped'> = {
  SpansReceived(state, { data, seals }) {
    data.traces.forEach(({ run, agent, revision, spanIds, bytes, root }, index) => {
      const before = state.get(traces, [run]);
      state.put(traces, [run], {
        agent,
        revision,
        spanIds: before?.spanIds.concat(spanIds) ?? spanIds,
        bytes: (before?.bytes ?? 0) + bytes,
        pieces: [...(before?.pieces ?? []), seals[`spans${index}`]!],
        hasRoot: root || before?.hasRoot === true,
      });
      if (root || !before?.hasRoot) endAfter(state, run, root ? AFTER_ROOT_MILLISECONDS : QUIET_MILLISECONDS);
    });
  },
  TraceDropped(state, { data: { run, agent } }) {
    if (!state.get(traces, [run]))
      state.put(traces, [run], { agent, revision: 0, spanIds: [], bytes: 0, pieces: [], hasRoot: false });
    endAfter(state, run);
  },
  RunReported(state, { data }) {
    if (data.labels?.traceId !== undefined) endAfter(state, data.run);
  },
};
