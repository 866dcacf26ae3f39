// What a span says in the dialects of OpenTelemetry's GenAI conventions, OpenInference and the Vercel AI SDK.
import { isJsonObject, jsonKeepingDigits } from '#libs/configuration/json';
import type { Fields, Message } from '../parts.js';
import { readStep } from '../reader.js';
import { attribute, countAttribute, type Span, textAttribute } from './span.js';

/** The AI SDK passes a user's attributes on only under this prefix. */
export const METADATA = 'ai.telemetry.metadata.';

export const CONVERSATION = [
  ...['gen_ai.conversation.id', 'session.id'],
  ...['conversation', 'conversationId', 'sessionId', 'threadId'].map((name) => METADATA + name),
];
export const TAGS = ['revline.tags', 'tag.tags', `${METADATA}tags`];
export const USER = ['user.id', 'enduser.id', `${METADATA}user`, `${METADATA}userId`];

const MODEL = ['gen_ai.response.model', 'llm.model_name', 'ai.response.model', 'gen_ai.request.model', 'ai.model.id'];
const INPUT_TOKENS = [
  ...['gen_ai.usage.input_tokens', 'gen_ai.usage.prompt_tokens', 'llm.token_count.prompt'],
  ...['ai.usage.inputTokens', 'ai.usage.promptTokens'],
];
const OUTPUT_TOKENS = [
  ...['gen_ai.usage.output_tokens', 'gen_ai.usage.completion_tokens', 'llm.token_count.completion'],
  ...['ai.usage.outputTokens', 'ai.usage.completionTokens'],
];
const CACHED_TOKENS = [
  ...['gen_ai.usage.cache_read.input_tokens', 'llm.token_count.prompt_details.cache_read'],
  ...['ai.usage.inputTokenDetails.cacheReadTokens', 'ai.usage.cachedInputTokens'],
];

const MODEL_OPERATIONS = new Set<unknown>(['chat', 'text_completion', 'generate_content']);

export function kindOf({ name, attributes }: Span): 'model' | 'tool' | undefined {
  const [operation, kind] = [attributes['gen_ai.operation.name'], attributes['openinference.span.kind']];
  const id = textAttribute({ attributes }, ['ai.operationId']) ?? name;
  if (MODEL_OPERATIONS.has(operation) || kind === 'LLM' || /^ai\.\w+\.do(?:Generate|Stream)$/.test(id)) return 'model';
  return operation === 'execute_tool' || kind === 'TOOL' || id === 'ai.toolCall' ? 'tool' : undefined;
}

export interface Usage {
  model: string;
  inputTokens: number;
  outputTokens: number;
  cachedInputTokens?: number;
}

export function usageOf(span: Span): Usage | undefined {
  const [input, output] = [countAttribute(span, INPUT_TOKENS), countAttribute(span, OUTPUT_TOKENS)];
  if (input === undefined && output === undefined) return undefined;
  return {
    model: textAttribute(span, MODEL) ?? 'unknown',
    inputTokens: input ?? 0,
    outputTokens: output ?? 0,
    cachedInputTokens: countAttribute(span, CACHED_TOKENS),
  };
}

export interface ToolSpan {
  id?: string;
  name: string;
  arguments: unknown;
  output: unknown;
  isError: boolean;
}

export function toolSpanOf(span: Span): ToolSpan {
  const output = attribute(span, ['gen_ai.tool.call.result', 'ai.toolCall.result', 'tool_response', 'output.value']);
  return {
    id: textAttribute(span, ['gen_ai.tool.call.id', 'ai.toolCall.id', 'tool.id', 'tool_call.id']),
    name: textAttribute(span, ['gen_ai.tool.name', 'ai.toolCall.name', 'tool.name']) ?? span.name,
    arguments: attribute(span, ['gen_ai.tool.call.arguments', 'ai.toolCall.args', 'tool_arguments', 'input.value']),
    output: output ?? span.error,
    isError: span.error !== undefined,
  };
}

/** An attribute holds JSON as text, or as a value of its own. */
function listIn(value: unknown): unknown[] {
  const held = typeof value === 'string' ? jsonKeepingDigits(value) : value;
  return Array.isArray(held) ? held : held === undefined ? [] : [held];
}

/** The items of a list that OpenInference has spread over attributes, as `PREFIX.0.message.role`. */
function flattened(fields: Fields, prefix: string): Fields[] {
  const items = new Map<number, Fields>();
  for (const key in fields) {
    if (!key.startsWith(prefix)) continue;
    const [, index, name] = /^(\d+)\.\w+\.(.+)$/.exec(key.slice(prefix.length)) ?? [];
    if (name === undefined) continue;
    const item = items.get(Number(index)) ?? {};
    item[name] = fields[key];
    items.set(Number(index), item);
  }
  return [...items].sort(([one], [other]) => one - other).map(([, item]) => item);
}

function openInferenceMessage(fields: Fields): Fields {
  const { role, name, content, tool_call_id, function_call_name, function_call_arguments_json } = fields;
  const tool_calls = flattened(fields, 'tool_calls.').map((call) => ({
    id: call.id,
    name: call['function.name'],
    arguments: call['function.arguments'],
  }));
  if (function_call_name)
    tool_calls.push({ id: undefined, name: function_call_name, arguments: function_call_arguments_json });
  // Anthropic's instrumentation lists each call among the contents too.
  const contents = content ?? flattened(fields, 'contents.').filter(({ type }) => type !== 'tool_use');
  return { role: tool_call_id === undefined ? role : 'tool', name, tool_call_id, tool_calls, content: contents };
}

function sent(span: Span, messages: unknown): unknown[] {
  return messages ? listIn(messages) : flattened(span.attributes, 'llm.input_messages.').map(openInferenceMessage);
}

function received(span: Span): unknown[] {
  const messages = attribute(span, ['gen_ai.output.messages']);
  if (messages) return listIn(messages);
  const content = attribute(span, ['ai.response.text', 'ai.response.object']);
  const toolCalls = attribute(span, ['ai.response.toolCalls']);
  if (content ?? toolCalls) return [{ content, toolCalls: listIn(toolCalls) }];
  return flattened(span.attributes, 'llm.output_messages.').map(openInferenceMessage);
}

/** An exporter may cut a long attribute short, and what is left is no JSON. */
const CUT_SHORT: Message[] = [{ role: 'assistant', parts: [{ kind: 'unread', value: null }] }];

function read(messages: () => unknown[]): Message[] {
  try {
    return readStep(messages());
  } catch {
    return CUT_SHORT;
  }
}

/** What a list in JSON adds to the end of an earlier one, as a list. Undefined if it does not begin with that one. */
function additionTo(earlier: unknown, later: unknown): string | undefined {
  if (typeof earlier !== 'string' || typeof later !== 'string' || !earlier.endsWith('}]')) return undefined;
  const end = earlier.length - 1;
  return later[end] === ',' && later.slice(0, end) === earlier.slice(0, end) ? `[${later.slice(end + 1)}` : undefined;
}

/**
 * Reads the inputs of a trace's model calls, one after another. Each mostly repeats the last, so only what it adds is
 * parsed. It leaves out the system prompt, which is source, and a message of no known role, which may be that.
 */
export function inputReader(): (span: Span) => Message[] {
  let last: { held?: unknown; messages: Message[] } = { messages: [] };
  return (span) => {
    const held = attribute(span, ['gen_ai.input.messages', 'ai.prompt.messages']);
    const addition = additionTo(last.held, held);
    const added = read(() => sent(span, addition ?? held));
    if (added === CUT_SHORT) return added;
    const shown = added.filter(({ role }) => role !== undefined && role !== 'system');
    last = { held, messages: addition ? last.messages.concat(shown) : shown };
    return last.messages;
  };
}

export function outputOf(span: Span): Message[] {
  return read(() => received(span).map((each) => (isJsonObject(each) ? { ...each, role: 'assistant' } : each)));
}
