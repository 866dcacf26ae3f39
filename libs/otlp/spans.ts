import type { Attributes, Span } from '#libs/transcripts/spans/span';
import type { AnyValue, KeyValue, WireRequest, WireSpan } from './messages.js';

/** A span as it is stored. */
export interface TracedSpan extends Span {
  /** It has no parent, or one in another process. */
  isRoot: boolean;
  events?: { name: string; attributes: Attributes }[];
}

const HAS_REMOTE_PARENT = 0x200;
const ERROR = 2;

function valueOf(value: AnyValue | null): unknown {
  if (!value) return null;
  switch (Object.keys(value)[0] as keyof AnyValue | undefined) {
    case 'stringValue':
      return value.stringValue.toWellFormed();
    case 'boolValue':
      return value.boolValue;
    case 'intValue': {
      const integer = value.intValue.toBigInt();
      return Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
    }
    case 'doubleValue':
      return Number.isFinite(value.doubleValue) ? value.doubleValue : String(value.doubleValue);
    case 'arrayValue':
      return value.arrayValue.values.map(valueOf);
    case 'kvlistValue':
      return attributesOf(value.kvlistValue.values);
    case 'bytesValue':
      return Buffer.from(value.bytesValue).toString('base64');
    case undefined:
      return null;
  }
}

function attributesOf(list: KeyValue[], attributes: Attributes = {}): Attributes {
  for (const { key, value } of list) if (key !== '__proto__') attributes[key.toWellFormed()] = valueOf(value);
  return attributes;
}

/** Undefined unless it has this many digits, of which some are not zero. */
function hexOf(id: Buffer | string, digits: number): string | undefined {
  const hex = typeof id === 'string' ? id.toLowerCase() : id.toString('hex');
  return hex.length === digits && /^0*[1-9a-f][\da-f]*$/.test(hex) ? hex : undefined;
}

function spanOf(spanId: string, wire: WireSpan, resource: Attributes): TracedSpan {
  const parentSpanId = hexOf(wire.parentSpanId, 16);
  const span: TracedSpan = {
    spanId,
    parentSpanId,
    isRoot: parentSpanId === undefined || (wire.flags & HAS_REMOTE_PARENT) !== 0,
    name: wire.name.toWellFormed(),
    startTimeUnixNano: String(wire.startTimeUnixNano.toBigInt()),
    endTimeUnixNano: String(wire.endTimeUnixNano.toBigInt()),
    attributes: attributesOf(wire.attributes, Object.assign({}, resource)),
  };
  if (wire.events.length > 0)
    span.events = wire.events.map((each) => ({
      name: each.name.toWellFormed(),
      attributes: attributesOf(each.attributes),
    }));
  if (wire.status?.code === ERROR) {
    const thrown = span.events?.findLast(({ name }) => name === 'exception')?.attributes['exception.message'];
    span.error = wire.status.message.toWellFormed() || (typeof thrown === 'string' ? thrown : '');
  }
  return span;
}

export function countOfSpans({ resourceSpans }: WireRequest): number {
  return resourceSpans.flatMap(({ scopeSpans }) => scopeSpans).reduce((count, { spans }) => count + spans.length, 0);
}

/** Spans by their trace's id, each with the attributes of its resource that `isInherited` picks, unless it has its own. */
export function tracesIn(
  { resourceSpans }: WireRequest,
  isInherited: (attribute: [name: string, value: unknown]) => boolean,
): { traces: Map<string, TracedSpan[]>; withoutIds: number } {
  const traces = new Map<string, TracedSpan[]>();
  let withoutIds = 0;
  for (const { resource, scopeSpans } of resourceSpans) {
    const inherited = Object.fromEntries(Object.entries(attributesOf(resource?.attributes ?? [])).filter(isInherited));
    for (const wire of scopeSpans.flatMap(({ spans }) => spans)) {
      const [traceId, spanId] = [hexOf(wire.traceId, 32), hexOf(wire.spanId, 16)];
      if (traceId === undefined || spanId === undefined) withoutIds++;
      else (traces.get(traceId) ?? traces.set(traceId, []).get(traceId))?.push(spanOf(spanId, wire, inherited));
    }
  }
  return { traces, withoutIds };
}
