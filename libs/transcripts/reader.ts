// Reads the steps that OpenAI, Anthropic, the Vercel AI SDK, Gemini, LangChain, Bedrock, Pydantic AI and OpenTelemetry's
// GenAI conventions write, and guesses at no other.
import { isJsonObject } from '#libs/configuration/json';
import {
  type Call,
  field,
  type Fields,
  type Message,
  type Part,
  readCall,
  readPart,
  readResult,
  type Role,
} from './parts.js';
import { pydanticMessages } from './pydantic-ai.js';

const ROLES = new Map<unknown, Role>([
  ...['assistant', 'model', 'ai'].map((name) => [name, 'assistant'] as const),
  ...['user', 'human'].map((name) => [name, 'user'] as const),
  ...['system', 'developer'].map((name) => [name, 'system'] as const),
  ...['tool', 'function'].map((name) => [name, 'tool'] as const),
]);

/** The fields beside a message's content that list its calls. */
const CALL_LISTS = ['tool_calls', 'invalid_tool_calls', 'tool_invocations', 'function_call'];
/** Those that are read, or that only repeat what is. Without case or underscores. */
const READ_FIELDS = /^(?:(?:invalid|static|dynamic)?toolcalls|toolcallchunks|toolinvocations|functioncall)$/;
/** Nearly every field is one of these, and they need no closer look. */
const COMMON_FIELDS = new Set(['role', 'content', 'parts']);

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null || value === '' ? [] : [value];
}

/** Fields that are not read, and whose names say that they may hold a call. Others, such as usage, are passed over. */
function suspectFields(fields: Fields, isRead: (name: string) => boolean): Part[] {
  const isSuspect = (key: string): boolean => {
    if (COMMON_FIELDS.has(key)) return false;
    const [name, value] = [key.toLowerCase().replaceAll('_', ''), fields[key]];
    if (listOf(value).length === 0 || isRead(name)) return false;
    const holds = typeof value === 'object' && /call|invocation|tools?use|actions?$|steps$/.test(name);
    return holds || /^(?:tool|toolname|function|action)$/.test(name);
  };
  return Object.keys(fields)
    .filter(isSuspect)
    .map((key) => ({ kind: 'unread', value: { [key]: fields[key] } }));
}

function listedCalls(message: Fields): Part[] {
  const calls: Part[] = [];
  for (const name of CALL_LISTS) for (const call of listOf(field(message, name))) calls.push(readCall(call));
  return calls;
}

/** LangChain holds one call up to three times: in its own list, in the content, and as the provider sent it. */
function assistantParts(message: Fields, content: Part[]): Part[] {
  let listed = listedCalls(message);
  if (listed.length === 0 && isJsonObject(message.additional_kwargs)) listed = listedCalls(message.additional_kwargs);
  const known = new Set<string | undefined>();
  for (const call of listed) if (call.kind === 'call') known.add(call.id).add(call.name);
  const rest = content.filter((part) => part.kind !== 'call' || !known.has(part.id ?? part.name));
  return [...rest, ...listed, ...suspectFields(message, (name) => READ_FIELDS.test(name))];
}

function readMessage(role: Role, message: Fields): Message {
  const content = listOf(message.parts ?? message.content ?? message.text).map(readPart);
  if (role === 'assistant') return { role, parts: assistantParts(message, content) };
  const hasResults = content.some(({ kind }) => kind === 'result');
  if (role === 'tool' && !hasResults) return { role, parts: [readResult(message)] };
  // Only the assistant calls, whatever the others quote.
  const parts = content.map((part): Part => {
    if (part.kind === 'call') return { kind: 'other', value: part };
    return part.kind === 'unread' ? { kind: 'other', value: part.value } : part;
  });
  return { role: hasResults && parts.every(({ kind }) => kind === 'result') ? 'tool' : role, parts };
}

/** LangChain names the role in `type`, or serialises a class such as `AIMessage`. */
function langChainMessage(step: Fields): Message | undefined {
  const fields = [step.kwargs, step.data, step].find(isJsonObject) ?? step;
  const name = step.lc ? listOf(step.id).at(-1) : step.type;
  const role = typeof name === 'string' ? ROLES.get(name.replace(/Message(?:Chunk)?$/, '').toLowerCase()) : undefined;
  if (!role || !('content' in fields) || (role === 'tool' && !('tool_call_id' in fields))) return undefined;
  return readMessage(role, fields);
}

/** The messages in a whole answer of an API, or in a framework's result. */
function unwrapped(step: Fields): unknown[] | undefined {
  const { choices, candidates, steps, messages, message, output, content } = step;
  const each = (list: unknown[], name: string): unknown[] =>
    list.map((item) => (isJsonObject(item) ? (item[name] ?? item) : item));
  if (Array.isArray(choices)) return each(choices, 'message');
  if (Array.isArray(candidates))
    return [...listOf(field(step, 'automatic_function_calling_history')), ...each(candidates, 'content')];
  if (step.object === 'response') return listOf(output);
  if (Array.isArray(steps) || Array.isArray(messages)) return listOf(steps ?? messages);
  const inner = [message, isJsonObject(output) && output.message, content];
  const one = inner.find((value) => isJsonObject(value) && ROLES.has(value.role));
  return one === undefined ? undefined : [one];
}

/** A step is any JSON: a message, one part of a message, or something that holds messages. */
export function readStep(step: unknown): Message[] {
  if (Array.isArray(step)) return step.flatMap(readStep);
  const unread: Message[] = [{ parts: [{ kind: 'unread', value: step }] }];
  if (!isJsonObject(step)) return unread;
  if (step.role !== undefined && step.role !== null) {
    const role = ROLES.get(step.role);
    return role ? [readMessage(role, step)] : unread;
  }
  const ofPydantic = pydanticMessages(step);
  if (ofPydantic) return ofPydantic;
  const inner = unwrapped(step);
  if (inner) {
    const parts = suspectFields(step, (name) => name === 'automaticfunctioncallinghistory');
    // Beside its steps, a result of the AI SDK only repeats the last one.
    return [...inner.flatMap(readStep), ...(parts.length > 0 && !step.steps ? [{ parts }] : [])];
  }
  // A step of the AI SDK names no role.
  const message = 'finishReason' in step ? readMessage('assistant', step) : langChainMessage(step);
  if (message) return [message];
  const part = readPart(step);
  if (part.kind === 'call') return [{ role: 'assistant', parts: [part] }];
  if (part.kind === 'result') return [{ role: 'tool', parts: [part] }];
  const isUnread = part.kind === 'unread' || suspectFields(step, () => false).length > 0;
  return isUnread ? unread : [{ role: 'assistant', parts: [part] }];
}

export interface ToolUse {
  /** In the order in which they were made. */
  calls: Call[];
  /** The tools that its results name. */
  answered: string[];
  /** The index of the first step that could not be read whole. There may then be more calls. */
  firstUnread?: number;
}

/** It is there for context: another run of the conversation made it. */
export function isOfEarlierTurn(step: unknown): boolean {
  return isJsonObject(step) && step.earlierTurn === true;
}

export function toolUseIn(steps: unknown[]): ToolUse {
  const use: ToolUse = { calls: [], answered: [] };
  for (const [index, step] of steps.entries()) {
    if (isOfEarlierTurn(step)) continue;
    for (const { parts } of readStep(step)) {
      for (const part of parts) {
        if (part.kind === 'call') use.calls.push(part);
        else if (part.kind === 'result' && part.name !== undefined) use.answered.push(part.name);
        else if (part.kind === 'unread') use.firstUnread ??= index;
      }
    }
  }
  return use;
}
