import { AsyncLocalStorage } from 'node:async_hooks';

type HrTime = readonly [seconds: number, nanoseconds: number];

/** What is needed of OpenTelemetry's spans. Nothing of it is imported, so any version will do. */
interface EndedSpan {
  readonly name: string;
  readonly startTime: HrTime;
  readonly endTime: HrTime;
  readonly attributes: object;
  readonly status: { code: number; message?: string };
  readonly parentSpanId?: string;
  readonly parentSpanContext?: { spanId: string };
  spanContext(): { traceId: string; spanId: string };
}

export interface SpanProcessor {
  onStart(span: EndedSpan & { setAttribute(name: string, value: string): unknown }): void;
  onEnd(span: EndedSpan): void;
  forceFlush(): Promise<void>;
  shutdown(): Promise<void>;
}

/** The model and tool spans of one run. */
export interface Trace {
  readonly run: string;
  readonly spans: object[];
  traceId?: string;
}

/** Version 1 of OpenTelemetry's SDK has a method that adds a processor. Version 2 has only the list. */
interface Provider {
  addSpanProcessor?(processor: SpanProcessor): void;
  _activeSpanProcessor?: { _spanProcessors?: SpanProcessor[] };
}

/** Where every copy of OpenTelemetry's API finds what has been registered. */
const API = Symbol.for('opentelemetry.js.api.1');
type Registered = { [API]?: { trace?: { getDelegate?(): Provider } } };

const ERROR = 2;
const DIALECTS = /^(gen_ai|ai|llm|openinference)\./;

const nanoseconds = ([seconds, nanos]: HrTime): string => `${seconds}${String(Math.floor(nanos)).padStart(9, '0')}`;

/** Marks the spans that start inside a run, and gathers them for its report. */
class SpanCollector implements SpanProcessor {
  private readonly current = new AsyncLocalStorage<Trace>();
  private readonly open = new WeakSet<Trace>();
  private readonly marked = new WeakMap<object, Trace>();

  /** Until a provider has it, runs are spared the cost of following their context. */
  isInUse = false;
  private joined?: Provider;

  async collect<Output>(trace: Trace, work: () => Output): Promise<Awaited<Output>> {
    this.joinRegisteredProvider();
    if (!this.isInUse) return await work();
    this.open.add(trace);
    try {
      return await this.current.run(trace, work);
    } finally {
      this.open.delete(trace);
    }
  }

  onStart(span: Parameters<SpanProcessor['onStart']>[0]): void {
    const trace = this.current.getStore();
    if (!trace || !this.open.has(trace)) return;
    span.setAttribute('revline.run', trace.run);
    trace.traceId ??= span.spanContext().traceId;
    this.marked.set(span, trace);
  }

  onEnd(span: EndedSpan): void {
    const trace = this.marked.get(span);
    // A provider may have it twice: from the application, and from joining.
    this.marked.delete(span);
    const { name, attributes, status } = span;
    if (!trace || !this.open.has(trace) || !Object.keys(attributes).some((key) => DIALECTS.test(key))) return;
    trace.spans.push({
      spanId: span.spanContext().spanId,
      parentSpanId: span.parentSpanContext?.spanId ?? span.parentSpanId,
      name,
      startTimeUnixNano: nanoseconds(span.startTime),
      endTimeUnixNano: nanoseconds(span.endTime),
      attributes,
      error: status.code === ERROR ? (status.message ?? '') : undefined,
    });
  }

  async forceFlush(): Promise<void> {}

  async shutdown(): Promise<void> {}

  private joinRegisteredProvider(): void {
    const provider = (globalThis as Registered)[API]?.trace?.getDelegate?.();
    if (!provider || provider === this.joined) return;
    this.joined = provider;
    this.isInUse = true;
    if (provider.addSpanProcessor) provider.addSpanProcessor(this);
    else provider._activeSpanProcessor?._spanProcessors?.push(this);
  }
}

/** One for all clients, since a provider never lets go of a processor. */
export const collector = new SpanCollector();
