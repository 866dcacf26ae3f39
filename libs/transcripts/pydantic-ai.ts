import { isJsonObject } from '#libs/configuration/json';
import { type Fields, type Message, type Part, readCall, readResult } from './parts.js';

const WITHOUT_CALL = new Set<unknown>(['thinking', 'compaction', 'file', 'speech']);

function textOf(part: Fields): Part {
  return typeof part.content === 'string' ? { kind: 'text', text: part.content } : { kind: 'other', value: part };
}

function resultOf(part: Fields): Part {
  const { part_kind, outcome = 'success' } = part;
  return readResult({ ...part, is_error: part_kind === 'retry-prompt' || outcome !== 'success' });
}

function responsePart(part: Fields): Part {
  const kind = part.part_kind;
  if (kind === 'tool-call' || kind === 'builtin-tool-call') return readCall(part);
  if (kind === 'builtin-tool-return') return resultOf(part);
  if (kind === 'text') return textOf(part);
  return { kind: WITHOUT_CALL.has(kind) ? 'other' : 'unread', value: part };
}

/** A request holds what several roles said. A retry that names a tool is that tool's error. */
function requestPart(part: Fields): Message {
  if (part.tool_name) return { role: 'tool', parts: [resultOf(part)] };
  return { role: part.part_kind === 'user-prompt' ? 'user' : 'system', parts: [textOf(part)] };
}

/** Reads one item of `all_messages()`. Undefined if the step is none. */
export function pydanticMessages({ kind, parts }: Fields): Message[] | undefined {
  if (!Array.isArray(parts) || !parts.every(isJsonObject) || !parts.every((part) => part.part_kind)) return undefined;
  if (kind === 'request') return parts.map(requestPart);
  return kind === 'response' ? [{ role: 'assistant', parts: parts.map(responsePart) }] : undefined;
}
