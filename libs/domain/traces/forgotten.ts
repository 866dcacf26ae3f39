// A trace that has made no run, or none yet, holds text that no run leads to. An erasure finds it by its labels.
import { findAgent } from '../agents/state.js';
import { isErased, lastErasureIn } from '../kernel/erased.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, scanAll, type StateReader } from '../kernel/state.js';
import { timers } from '../kernel/timers.js';
import { type ErasureRequest, requestsFor } from '../runs/forgotten.js';
import { runs } from '../runs/state.js';
import { droppedTraces, erasedTraceIds, type Trace, TRACE_TIMER, traces } from './state.js';

type Known = Partial<Pick<Trace, 'labels' | 'startedAt' | 'position'>>;

export function coversTrace(request: ErasureRequest, { labels, startedAt, position = Infinity }: Known): boolean {
  const isEarlier = position < request.position || (startedAt !== undefined && startedAt < request.before);
  return isEarlier && labels?.[request.label] === request.hash;
}

/** Its person, or a run that names it, has been erased. */
export function takesNoSpanText(state: RecordReader, agent: string, trace: Known): boolean {
  const id = trace.labels?.traceId;
  const isForgotten =
    requestsFor(state, trace.labels).some((request) => coversTrace(request, trace)) ||
    (id !== undefined && lastErasureIn(state) > 0 && state.get(erasedTraceIds, [id]) === true);
  return isForgotten && !findAgent(state, agent).settings.legalHold;
}

export function traceIdsOf(state: RecordReader, ids: string[]): string[] {
  return ids.flatMap((id) => state.get(runs, [id])?.labels?.hashes?.traceId ?? []);
}

/** The spans with text of the traces without a run that have one of these hashed ids, or that the request covers. */
export function straySpans(
  state: StateReader,
  traceIds: Set<string>,
  request?: ErasureRequest,
): { seal: Seal; agent: string }[] {
  const hashes = request ? [...traceIds, request.hash] : [...traceIds];
  if (hashes.length === 0) return [];
  const dropped = hashes.flatMap((hash) => [...scanAll(state, droppedTraces, [hash], (run) => [hash, run])]);
  // Few are open at once, and an index of them would cost every export.
  const open = Array.from(
    scanAll(state, timers, [TRACE_TIMER], ({ id }) => [TRACE_TIMER, id]),
    ({ id }) => id,
  );
  return [...new Set([...dropped, ...open])].flatMap((run) => {
    const trace = state.get(traces, [run]);
    if (!trace || !(traceIds.has(trace.labels?.traceId ?? '') || (request && coversTrace(request, trace)))) return [];
    const withText = trace.pieces.slice(0, trace.textlessFrom).filter((seal) => !isErased(state, seal));
    return withText.map((seal) => ({ seal, agent: trace.agent }));
  });
}
