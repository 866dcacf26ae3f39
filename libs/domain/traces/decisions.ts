import { LIMITS } from '#libs/configuration/limits';
import { type Caller, sees } from '../access/caller.js';
import { agents } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded } from '../kernel/state.js';
import { isDue } from '../kernel/timers.js';
import { debutOf } from '../runs/production-history.js';
import { recordReport, type Report } from '../runs/reports.js';
import { runs } from '../runs/state.js';
import { takesNoSpanText } from './forgotten.js';
import { isAwaitingSpans, toldBy, type Trace, TRACE_TIMER, traces } from './state.js';

export interface Naming {
  agent: string;
  revision: number;
}

export interface SentSpan {
  id: string;
  /** What it or its resource names. */
  naming?: Naming;
  isRoot: boolean;
  /** An SDK has marked it, and sends it with the report of its run. */
  isMarked: boolean;
  bytes: number;
  content: unknown;
}

export interface SentTrace {
  run: string;
  traceId: string;
  spans: SentSpan[];
  person?: Pick<Trace, 'labels' | 'startedAt'> & { withoutText(content: unknown): unknown };
}

/** A piece of `SpansReceived`. */
export interface SpanPiece<Span> {
  traceId: string;
  spans: Span[];
}

/** How many spans were not stored, by reason. */
export type Rejections = Map<string, number>;

type Receiving = Context & { caller: Pick<Caller, 'agents'> };

const UNNAMED =
  'revline.agent and revline.revision (a number) stand neither on the span, nor on its resource, nor on a span of its trace that came with it or before it';
const ENDED = "the trace's run has ended, or is one that an SDK reports";
const TOO_LARGE = `the trace is past the limit of ${LIMITS.traceSpans} spans or ${LIMITS.traceBytes / 2 ** 20} MiB`;

function objectionTo({ state, caller }: Receiving, { agent, revision }: Naming): string | undefined {
  if (!sees(caller, agent) || !state.get(agents, [agent])) return `there is no agent "${agent}"`;
  if (debutOf(state, agent, revision) !== undefined) return undefined;
  return `revision ${revision} of "${agent}" has never been in production`;
}

/** Stores what is new in one event, with a piece for each trace, so that one can be erased alone. */
export function* receiveSpans(context: Receiving, sent: SentTrace[]): Decision<Rejections> {
  const rejections: Rejections = new Map();
  const reject = (reason: string): void => void rejections.set(reason, (rejections.get(reason) ?? 0) + 1);
  const data: DataOf<'SpansReceived'> = { traces: [] };
  const seals: Record<string, Seal> = {};
  for (const trace of sent) {
    const { run, traceId, person } = trace;
    const { naming, spans } = yield* admit(context, trace, reject);
    if (!naming || spans.length === 0) continue;
    const before = context.state.get(traces, [run]);
    const textless =
      person && takesNoSpanText(context.state, naming.agent, { position: before?.position, ...toldBy(before, person) });
    const contents = spans.map(({ content }) => (textless ? person.withoutText(content) : content));
    seals[`spans${data.traces.length}`] = context.seal({ traceId, spans: contents });
    data.traces.push({
      run,
      agent: naming.agent,
      revision: naming.revision,
      spanIds: spans.map(({ id }) => id),
      bytes: spans.reduce((sum, { bytes }) => sum + bytes, 0),
      root: spans.some(({ isRoot }) => isRoot),
      labels: person?.labels,
      startedAt: person?.startedAt,
      textless: textless || undefined,
    });
  }
  if (data.traces.length > 0) yield { type: 'SpansReceived', data, seals };
  return rejections;
}

/** The spans of one trace that are to be stored. A repeat is neither stored nor rejected. */
function* admit(
  context: Receiving,
  { run, spans: sent }: SentTrace,
  reject: (reason: string) => void,
): Decision<{ naming?: Naming; spans: SentSpan[] }> {
  const { state, caller } = context;
  const trace = state.get(traces, [run]);
  const objections = sent.map(({ naming }) => naming && objectionTo(context, naming));
  const naming = trace ?? sent.find(({ naming }, index) => naming && !objections[index])?.naming;
  if (!naming || !sees(caller, naming.agent)) {
    const reason = objections.find(Boolean) ?? UNNAMED;
    for (const { isMarked } of sent) if (!isMarked) reject(reason);
    return { spans: [] };
  }

  let isOpen = !trace || isAwaitingSpans(state, run);
  if (isOpen && sent.some(({ isMarked }) => isMarked)) {
    // Else the spans around the SDK's run, such as that of its HTTP request, would make a second one.
    yield { type: 'TraceDropped', data: { run, agent: naming.agent, reason: 'reported' } };
    isOpen = false;
  }

  const known = new Set(trace?.spanIds);
  let { bytes = 0, hasRoot = false } = trace ?? {};
  const spans = sent.filter((span, index) => {
    if (known.has(span.id) || span.isMarked) return false;
    const fits = known.size < LIMITS.traceSpans && bytes + span.bytes <= LIMITS.traceBytes;
    // Without its root a run would count as lost, so there is always room for that.
    const reason = isOpen ? (objections[index] ?? (fits || (span.isRoot && !hasRoot) ? undefined : TOO_LARGE)) : ENDED;
    if (reason !== undefined) {
      reject(reason);
      return false;
    }
    known.add(span.id);
    bytes += span.bytes;
    hasRoot ||= span.isRoot;
    return true;
  });
  return { naming, spans };
}

/** Its spans no longer name its person, so the hashes stand in for labels that will not be stored. */
function asErased(report: Report, { labels: hashes }: Trace): Report {
  const { user, conversation, traceId } = hashes ?? {};
  return { ...report, isErased: true, position: undefined, labels: { user, conversation, traceId, hashes } };
}

/**
 * Records the run that was read from a trace's first `pieces`. There is none if its root has been erased. If more
 * spans have come since, nothing happens, and the trace is read again.
 */
export function* endTrace(context: Receiving, run: string, pieces: number, report: Report | undefined): Decision {
  const { state } = context;
  const trace = recorded(state, traces, [run]);
  if (!isDue(context, TRACE_TIMER, run) || trace.pieces.length !== pieces) return;
  if (report && !state.get(runs, [run]))
    yield* recordReport(context, trace.textlessFrom === undefined ? report : asErased(report, trace));
  else yield { type: 'TraceDropped', data: { run, agent: trace.agent, reason: report ? 'reported' : 'erased' } };
}
