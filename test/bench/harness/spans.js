import { randomBytes } from 'node:crypto';
import { messagesWith } from '#libs/otlp/messages';

const { Request } = messagesWith('bytes');
export const [SPANS_IN_A_TRACE, SPANS_IN_A_REQUEST] = [8, 512];
export const TRACED = { agent: 'traced', revision: 1 };

const keyValues = (attributes) =>
  Object.entries(attributes).map(([key, value]) => ({
    key,
    value: typeof value === 'number' ? { intValue: value } : { stringValue: value },
  }));
const words = (length) => `${randomBytes(4).toString('hex')} `.padEnd(length, 'Where is my order, and when? ');
const text = (role, length) => ({ role, parts: [{ type: 'text', content: words(length) }] });

/** A root, four model calls that each repeat the messages before, and three tool calls: about 7 KB. */
function trace() {
  const [traceId, rootId, start] = [randomBytes(16), randomBytes(8), Date.now() - 10_000];
  const spans = [];
  const add = (attributes, ids = { spanId: randomBytes(8), parentSpanId: rootId }) => {
    const [startTimeUnixNano, endTimeUnixNano] = [0, 1].map((more) => `${start + spans.length + more}000000`);
    spans.push({
      traceId,
      ...ids,
      name: 'span',
      startTimeUnixNano,
      endTimeUnixNano,
      attributes: keyValues(attributes),
    });
  };
  const messages = [text('system', 400), text('user', 100)];
  for (const id of ['a', 'b', 'c', undefined]) {
    const call = { type: 'tool_call', id, name: 'find', arguments: { order: 1001 } };
    const answer = id ? { role: 'assistant', parts: [call] } : text('assistant', 200);
    add({
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'gpt-4o',
      'gen_ai.input.messages': JSON.stringify(messages),
      'gen_ai.output.messages': JSON.stringify([answer]),
      'gen_ai.usage.input_tokens': 500,
      'gen_ai.usage.output_tokens': 50,
    });
    if (!id) break;
    const response = words(100);
    messages.push(answer, { role: 'tool', parts: [{ type: 'tool_call_response', id, response }] });
    add({
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'find',
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.call.result': response,
    });
  }
  add({ 'gen_ai.operation.name': 'invoke_agent', 'user.id': 'ann' }, { spanId: rootId });
  return spans;
}

/** An exporter's batch, in protobuf. */
export function exportedSpans() {
  const resource = { attributes: keyValues({ 'revline.agent': TRACED.agent, 'revline.revision': TRACED.revision }) };
  const spans = Array.from({ length: SPANS_IN_A_REQUEST / SPANS_IN_A_TRACE }, trace).flat();
  return Request.encode(Request.fromObject({ resourceSpans: [{ resource, scopeSpans: [{ spans }] }] })).finish();
}
