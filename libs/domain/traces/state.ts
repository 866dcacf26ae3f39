import type { Fold } from '../kernel/fold.js';
import type { LabelHashes } from '../kernel/labels.js';
import { timeOn } from '../kernel/log-clock.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, type Records, table } from '../kernel/state.js';
import { setTimerOn, timers } from '../kernel/timers.js';
import { runs } from '../runs/state.js';

/** The spans that have been stored for one run. It outlasts the run's end, to tell a repeat and to serve an erasure. */
export interface Trace {
  /** As its first spans named them. */
  agent: string;
  revision: number;
  spanIds: string[];
  bytes: number;
  pieces: Seal[];
  hasRoot: boolean;
  /** Of its first spans. */
  position?: number;
  labels?: LabelHashes;
  startedAt?: string;
  /** How many of its pieces came before it was known to be of somebody erased. */
  textlessFrom?: number;
}

export const traces = table<[run: string], Trace>('traces');
/** The traces that have left spans and no run, by each of their labels. */
export const droppedTraces = table<[hash: string, run: string], string>('dropped_traces');
/** The hashed ids of the traces that erased runs name. */
export const erasedTraceIds = table<[hash: string], true>('erased_trace_ids', { randomKeys: true });

type Told = Pick<Trace, 'labels' | 'startedAt'>;

/** What is known of a trace with these spans too. A later label wins, since the root is exported last. */
export function toldBy(before: Told | undefined, { labels, startedAt }: Told): Told {
  if (!before?.labels || !before.startedAt) return { labels, startedAt };
  const { user = before.labels.user, conversation = before.labels.conversation } = labels ?? {};
  return {
    labels: { ...before.labels, user, conversation },
    startedAt: startedAt && startedAt < before.startedAt ? startedAt : before.startedAt,
  };
}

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
  SpansReceived(state, { data, seals, position }) {
    data.traces.forEach((sent, index) => {
      const { run, agent, revision, spanIds, bytes, root, textless } = sent;
      const before = state.get(traces, [run]);
      state.put(traces, [run], {
        agent,
        revision,
        spanIds: before?.spanIds.concat(spanIds) ?? spanIds,
        bytes: (before?.bytes ?? 0) + bytes,
        pieces: [...(before?.pieces ?? []), seals[`spans${index}`]!],
        hasRoot: root || before?.hasRoot === true,
        position: before?.position ?? position,
        textlessFrom: textless && (before?.textlessFrom ?? before?.pieces.length ?? 0),
        ...toldBy(before, sent),
      });
      if (root || !before?.hasRoot) endAfter(state, run, root ? AFTER_ROOT_MILLISECONDS : QUIET_MILLISECONDS);
    });
  },
  TraceDropped(state, { data: { run, agent } }) {
    const trace = state.get(traces, [run]);
    const { user, conversation, traceId } = trace?.labels ?? {};
    for (const hash of [user, conversation, traceId]) if (hash) state.put(droppedTraces, [hash, run], run);
    if (!trace) state.put(traces, [run], { agent, revision: 0, spanIds: [], bytes: 0, pieces: [], hasRoot: false });
    endAfter(state, run);
  },
  ContentErased(state, { data }) {
    for (const run of data.runs ?? []) {
      const hash = state.get(runs, [run])?.labels?.hashes?.traceId;
      // A trace that has made its run takes no more spans.
      if (hash && !state.get(traces, [run])) state.put(erasedTraceIds, [hash], true);
    }
  },
  RunReported(state, { data }) {
    if (data.labels?.traceId !== undefined) endAfter(state, data.run);
  },
};
