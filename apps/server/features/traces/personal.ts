import { hashLabel, hashLabels } from '#libs/domain/kernel/labels';
import type { SentTrace } from '#libs/domain/traces/decisions';
import type { TracedSpan } from '#libs/otlp/spans';
import { CONVERSATION, kindOf, toolSpanOf, usageOf, USER } from '#libs/transcripts/spans/dialects';
import { endsInProviderTrouble } from '#libs/transcripts/spans/provider-trouble';
import { labelIn } from '#libs/transcripts/spans/reading';
import { byStart } from '#libs/transcripts/spans/span';
import type { Preparation } from '../../platform/bus/endpoint.js';
import { namingOf, timesOf, UNIT } from './attributes.js';

type Keys = Preparation['keys'];

/** What the figures need of a span. Its name only tells it from others. */
function withoutText(keys: Keys, span: TracedSpan): TracedSpan {
  const { spanId, parentSpanId, isRoot, startTimeUnixNano, endTimeUnixNano } = span;
  const [kind, usage, naming] = [kindOf(span), usageOf(span), namingOf(span)];
  return {
    ...{ spanId, parentSpanId, isRoot, startTimeUnixNano, endTimeUnixNano },
    name: hashLabel(keys, 'tag', `span ${span.name}`),
    error: span.error && (endsInProviderTrouble([span]) ? '500' : ''),
    attributes: {
      'revline.agent': naming?.agent,
      'revline.revision': naming?.revision,
      'gen_ai.operation.name': kind && { model: 'chat', tool: 'execute_tool' }[kind],
      'gen_ai.tool.name': kind === 'tool' ? toolSpanOf(span).name : undefined,
      'gen_ai.request.model': usage?.model,
      'gen_ai.usage.input_tokens': usage?.inputTokens,
      'gen_ai.usage.output_tokens': usage?.outputTokens,
      'gen_ai.usage.cache_read.input_tokens': usage?.cachedInputTokens,
    },
  };
}

/** Whose these spans of a trace are, and what is kept of one if that person has been erased. */
export function personOf(
  keys: Keys,
  traceId: string,
  sent: TracedSpan[],
  now: number,
): NonNullable<SentTrace['person']> {
  const spans = sent.toSorted(byStart);
  const [user, conversation] = [labelIn(spans, USER), labelIn(spans, UNIT) ?? labelIn(spans, CONVERSATION)];
  return {
    labels: hashLabels(keys, { user, conversation, traceId }).hashes,
    startedAt: timesOf(spans, now).startedAt,
    withoutText: (span) => withoutText(keys, span as TracedSpan),
  };
}
