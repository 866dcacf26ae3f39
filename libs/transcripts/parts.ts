import { isJsonObject, jsonKeepingDigits } from '#libs/configuration/json';

export interface Call {
  kind: 'call';
  id?: string;
  name: string;
  /** Parsed, where the form holds them as JSON text. */
  arguments: unknown;
}

export type Part =
  | Call
  | { kind: 'result'; id?: string; name?: string; output: unknown; isError: boolean }
  | { kind: 'text'; text: string }
  /** Known to hold no call, as reasoning or an image. */
  | { kind: 'other'; value: unknown }
  /** Of a form that is not known, so it may hold a call. */
  | { kind: 'unread'; value: unknown };

export type Role = 'assistant' | 'user' | 'system' | 'tool';

export interface Message {
  /** Missing where the step is of no known form. */
  role?: Role;
  parts: Part[];
}

export type Fields = Record<string, unknown>;

const oneOf = (...words: string[]): RegExp => new RegExp(`^(?:${words.join('|')})$`);

/** Values of a part's `type`. */
const CALL = oneOf('(?:server_|mcp_)?tool_use', '(?:function|mcp|(?:custom_|server_|invalid_)?tool)_call', 'tool-call');
const BUILT_IN_CALL = oneOf(
  '((?:web|file|tool)_search|computer|code_interpreter|image_generation|(?:local_)?shell|apply_patch)_call',
);
const RESULT = oneOf(
  ...['(?:\\w+_)?tool_result', '\\w+_call_(?:output|response)', 'tool_search_output', 'tool-result', 'tool-error'],
);
const TEXT = oneOf('(?:input_|output_)?text');
const WITHOUT_CALL = oneOf(
  ...['reasoning(?:_content)?', '(?:redacted_)?thinking', 'redacted-reasoning', 'refusal', 'compaction'],
  ...['image(?:_url)?', 'audio', 'video', 'file', 'text-plain', 'container_upload', 'source(?:-url|-document)?'],
  ...['blob', 'uri', 'binary', '(?:image|audio|video|document)-url'],
  ...['step-start', 'data-.+', 'mcp_list_tools', '(?:mcp_approval_|tool-approval-)(?:request|response)'],
);

/** Gemini's and Bedrock's parts have no `type`: their one field says what they are. */
const FIELDS_WITHOUT_CALL = [
  ...['inline_data', 'file_data', 'thought_signature'],
  ...['image', 'document', 'video', 'audio', 'reasoning_content', 'citations_content', 'guard_content', 'cache_point'],
];

const CAMEL_CASE = new Map<string, string>();

/** Takes Python's spelling, and finds JavaScript's too. Python writes a field that is not set as null. */
export function field(fields: Fields, name: string): unknown {
  let camel = CAMEL_CASE.get(name);
  if (!camel) CAMEL_CASE.set(name, (camel = name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())));
  return fields[name] ?? fields[camel] ?? undefined;
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === 'string' && value !== '');
}

function idOf(fields: Fields): string | undefined {
  return firstText(fields.call_id, field(fields, 'tool_call_id'), field(fields, 'tool_use_id'), fields.id);
}

function parsed(text: unknown): unknown {
  try {
    return typeof text === 'string' ? jsonKeepingDigits(text) : text;
  } catch {
    return text;
  }
}

/** Reads what stands in a place that holds only calls. */
export function readCall(value: unknown, knownName?: string): Part {
  if (!isJsonObject(value)) return { kind: 'unread', value };
  const own = [value.function, value.custom].find(isJsonObject) ?? value;
  const name = knownName ?? firstText(own.name, field(own, 'tool_name'));
  if (name === undefined) return { kind: 'unread', value };
  return { kind: 'call', id: idOf(value), name, arguments: parsed(own.arguments ?? own.args) ?? own.input ?? {} };
}

export function readResult(fields: Fields): Part {
  const { type, status, content, output, result, response, error } = fields;
  // The AI SDK wraps what a tool gave, to say what it is.
  const wrapper = type === 'tool-result' && isJsonObject(output) && 'value' in output ? output : undefined;
  const wrapsError = wrapper?.type === 'error-text' || wrapper?.type === 'error-json';
  return {
    kind: 'result',
    id: idOf(fields),
    name: firstText(fields.name, field(fields, 'tool_name')),
    output: wrapper?.value ?? output ?? content ?? result ?? response ?? error ?? null,
    isError: field(fields, 'is_error') === true || status === 'error' || type === 'tool-error' || wrapsError,
  };
}

function builtInCall(name: string, fields: Fields): Part {
  const { id, call_id, type, status, result, results, outputs, ...sent } = fields;
  return { kind: 'call', id: idOf(fields), name, arguments: sent };
}

function byField(part: Fields): Part | undefined {
  for (const name of ['function_call', 'tool_use', 'tool_call', 'tool_invocation'])
    if (field(part, name) !== undefined) return readCall(field(part, name));
  const code = field(part, 'executable_code');
  if (isJsonObject(code)) return builtInCall('code_execution', code);
  const results = ['function_response', 'tool_result', 'tool_response', 'code_execution_result'];
  const result = results.map((name) => field(part, name)).find(isJsonObject);
  return result && readResult(result);
}

function byType(type: string, part: Fields): Part | undefined {
  // The AI SDK's messages for a user interface name the tool in the type.
  if (part.toolCallId && part.state && /^(?:tool-.|dynamic-tool$)/.test(type))
    return readCall(part, type === 'dynamic-tool' ? undefined : type.slice('tool-'.length));
  if (CALL.test(type)) return readCall(part);
  const builtIn = BUILT_IN_CALL.exec(type)?.[1];
  if (builtIn) return builtInCall(builtIn, part);
  if (RESULT.test(type)) return readResult(part);
  const text = part.text ?? part.content;
  if (TEXT.test(type) && typeof text === 'string') return { kind: 'text', text };
  return WITHOUT_CALL.test(type) ? { kind: 'other', value: part } : undefined;
}

function withoutType(part: Fields): Part | undefined {
  if (typeof part.text === 'string' && !part.thought) return { kind: 'text', text: part.text };
  const isKnown = part.thought === true || FIELDS_WITHOUT_CALL.some((name) => field(part, name) !== undefined);
  return isKnown ? { kind: 'other', value: part } : undefined;
}

/** Reads one item of a message's content. */
export function readPart(part: unknown): Part {
  if (typeof part === 'string') return { kind: 'text', text: part };
  if (!isJsonObject(part)) return { kind: 'unread', value: part };
  if (isJsonObject(part.function ?? part.custom)) return readCall(part);
  const read =
    typeof part.type === 'string' ? (byType(part.type, part) ?? byField(part)) : (byField(part) ?? withoutType(part));
  return read ?? { kind: 'unread', value: part };
}
