// A system prompt is source, wherever a framework has put it. Other text is what was said in the run.
import { isJsonObject } from '#libs/configuration/json';
import { WITHHELD } from '#libs/configuration/withheld';
import type { Fields } from './parts.js';

/** A message's role, Pydantic AI's kind of part, or LangChain's type or class. */
const SYSTEM = /^(?:system|developer|system-prompt|SystemMessage(?:Chunk)?)$/;
const SAID = /^(?:content|parts|text|kwargs|data)$/;
/** The fields in which a call to a model, or its answer, holds the prompt beside the messages. */
const PROMPT = /^(?:system|instructions)$/;
const ALWAYS_PROMPT = /^system_?(?:instructions?|prompt)$/i;

function isSystemMessage({ role, type, part_kind, lc, id }: Fields): boolean {
  const names = [role, type, part_kind, lc && Array.isArray(id) && id.at(-1)];
  return names.some((name) => typeof name === 'string' && SYSTEM.test(name));
}

function isModelCall(fields: Fields): boolean {
  return fields.kind === 'request' || ['model', 'messages', 'contents'].some((name) => name in fields);
}

function holdsPrompt(fields: Fields, name: string, within: string | undefined): boolean {
  if (SAID.test(name)) return isSystemMessage(fields);
  if (PROMPT.test(name)) return isModelCall(fields);
  // The AI SDK keeps what it sent to the provider, often as text.
  return ALWAYS_PROMPT.test(name) || (name === 'body' && within === 'request');
}

/** Steps or an output, with each system prompt withheld. It is the same value if there is none. */
export function withoutPrompts(value: unknown, within?: string): unknown {
  if (Array.isArray(value)) {
    const items = value.map((item) => withoutPrompts(item));
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  if (!isJsonObject(value)) return value;
  const shown = Object.entries(value).map(
    ([name, inner]) =>
      [name, inner && holdsPrompt(value, name, within) ? WITHHELD : withoutPrompts(inner, name)] as const,
  );
  return shown.some(([name, inner]) => inner !== value[name]) ? Object.fromEntries(shown) : value;
}
