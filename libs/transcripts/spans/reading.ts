import { LIMITS } from '#libs/configuration/limits';
import type { Message } from '../parts.js';
import {
  CONVERSATION,
  inputReader,
  kindOf,
  outputOf,
  TAGS,
  toolSpanOf,
  type Usage,
  usageOf,
  USER,
} from './dialects.js';
import { attribute, byStart, compareDigits, type Span, textAttribute } from './span.js';
import { textOf, Transcript } from './transcript.js';

/** What the spans of one run say of it. Each field is within the limits of a report, but for the lists' lengths. */
export interface Reading {
  steps: object[];
  /** One for each model call. */
  usage: Usage[];
  input?: string;
  output?: string;
  conversation?: string;
  user?: string;
  tags?: string[];
}

/** JSON spends at most six bytes on a UTF-16 unit. */
const LONGEST_TEXT = Math.floor(LIMITS.valueBytes / 6) - 100;

export function fitted(text: string): string {
  const fits = text.length <= LONGEST_TEXT || Buffer.byteLength(JSON.stringify(text)) <= LIMITS.valueBytes;
  return (fits ? text : `${text.slice(0, LONGEST_TEXT)}… [cut from ${text.length} characters]`).toWellFormed();
}

export function asName(text: string): string {
  return text.slice(0, LIMITS.itemNameLength).toWellFormed();
}

/** The first span that has one of these attributes decides. */
export function labelIn(spans: Span[], names: readonly string[]): string | undefined {
  for (const span of spans) {
    const text = textAttribute(span, names);
    if (text !== undefined) return asName(text);
  }
  return undefined;
}

/**
 * With a framework and its model's client both instrumented, one call has a span inside a span. Gives the nearest
 * model or tool call above each that is of its own kind, since a call of the other kind between them makes them two.
 */
function wrappersIn(spans: Span[], kinds: Map<Span, unknown>): (span: Span) => Span | undefined {
  const byId = new Map(spans.map((span) => [span.spanId, span]));
  return (span) => {
    let above = byId.get(span.parentSpanId ?? '');
    // The count ends a walk around parents that form a ring.
    for (let count = 0; above && !kinds.get(above) && count < LIMITS.valueDepth; count++)
      above = byId.get(above.parentSpanId ?? '');
    return above && above !== span && kinds.get(above) === kinds.get(span) ? above : undefined;
  };
}

interface ModelCall {
  span: Span;
  input: Message[];
  output: Message[];
  usage?: Usage;
}

/**
 * LangChain's span is not the parent of its client's. They are one call if they have the same tokens, differ in name and
 * parent, and one ran within the other.
 */
function isEchoOf(inner: ModelCall, outer: ModelCall): boolean {
  return (
    inner.span.name !== outer.span.name &&
    inner.span.parentSpanId !== outer.span.parentSpanId &&
    inner.usage !== undefined &&
    inner.usage.inputTokens === outer.usage?.inputTokens &&
    inner.usage.outputTokens === outer.usage.outputTokens &&
    compareDigits(inner.span.startTimeUnixNano, outer.span.endTimeUnixNano) < 0 &&
    compareDigits(inner.span.endTimeUnixNano, outer.span.endTimeUnixNano) <= 0
  );
}

/** How many of the calls that started before it a call is held against. */
const CALLS_AT_ONCE = 32;

function modelCallsIn(spans: Span[], wrapperOf: (span: Span) => Span | undefined): Map<Span | undefined, ModelCall> {
  const calls: ModelCall[] = [];
  const inputOf = inputReader();
  for (const span of spans) {
    const call = { span, input: inputOf(span), output: outputOf(span), usage: usageOf(span) };
    const [recent, wrapper] = [calls.slice(-CALLS_AT_ONCE), wrapperOf(span)];
    if (recent.some((outer) => outer.span === wrapper) || !recent.some((outer) => isEchoOf(call, outer)))
      calls.push(call);
  }
  return new Map(calls.map((call) => [call.span, call]));
}

function lastText(messages: Message[] = [], role: Message['role']): string | undefined {
  const last = messages.findLast((message) => message.role === role && textOf(message) !== '');
  return last && fitted(textOf(last));
}

/** It does not depend on the order of the spans, of which none may be there twice. */
export function readSpans(given: Span[]): Reading {
  const spans = given.toSorted(byStart);
  const kinds = new Map(spans.map((span) => [span, kindOf(span)]));
  const wrapperOf = wrappersIn(spans, kinds);
  const models = modelCallsIn(
    spans.filter((span) => kinds.get(span) === 'model'),
    wrapperOf,
  );

  // JavaScript's start times are whole milliseconds, so the call that repeats more of the conversation is the later.
  const calls = [...models.values()]
    .filter(({ span }) => !models.get(wrapperOf(span))?.output.length)
    .sort(
      (a, b) => compareDigits(a.span.startTimeUnixNano, b.span.startTimeUnixNano) || a.input.length - b.input.length,
    );
  const transcript = new Transcript();
  for (const { span, input, output } of calls) transcript.addModelCall(span.startTimeUnixNano, input, output);
  for (const span of spans) {
    if (kinds.get(span) !== 'tool') continue;
    const [tool, wrapper] = [toolSpanOf(span), wrapperOf(span)];
    if (!wrapper || toolSpanOf(wrapper).name !== tool.name) transcript.addToolCall(span.startTimeUnixNano, tool);
  }

  // A chain's own input and output may hold the system prompt of its model calls, so they serve only where there is none.
  const own = (name: string): string | undefined => {
    const text = spans[0] && models.size === 0 ? textAttribute(spans[0], [name]) : undefined;
    return text && fitted(text);
  };
  const tags = spans.map((span) => attribute(span, TAGS)).find((value) => value !== undefined) ?? [];
  return {
    steps: transcript.steps(),
    usage: [...models.values()].flatMap(({ span, usage }) =>
      usage && !models.get(wrapperOf(span))?.usage ? { ...usage, model: asName(usage.model) } : [],
    ),
    input: lastText(calls[0]?.input, 'user') ?? own('input.value'),
    output: lastText(calls.at(-1)?.output, 'assistant') ?? own('output.value'),
    conversation: labelIn(spans, CONVERSATION),
    user: labelIn(spans, USER),
    tags: [tags]
      .flat()
      .flatMap((tag) => (typeof tag === 'string' && tag !== '' ? asName(tag) : []))
      .slice(0, LIMITS.tags),
  };
}
