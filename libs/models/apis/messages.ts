import { createAnthropic } from '@ai-sdk/anthropic';
import { isJsonObject, jsonKeepingDigits } from '#libs/configuration/json';
import type { Api } from './api.js';

function inputsIn(reply: unknown): unknown[] {
  const { content } = reply as { content: { type: string; input?: unknown }[] };
  return content.filter(({ type }) => type === 'tool_use').map(({ input }) => input);
}

/** A value's JSON text, from two readings of it: `rounded` knows what was a number, and `kept` has its digits. */
function asWritten(rounded: unknown, kept: unknown): string {
  if (typeof rounded === 'number') return String(kept);
  const inner = ([key, value]: [string, unknown]): string => asWritten(value, (kept as Record<string, unknown>)[key]);
  if (Array.isArray(rounded)) return `[${Object.entries(rounded).map(inner).join()}]`;
  if (!isJsonObject(rounded)) return JSON.stringify(rounded ?? null);
  const fields = Object.entries(rounded).map((field) => `${JSON.stringify(field[0])}:${inner(field)}`);
  return `{${fields.join()}}`;
}

export const messages: Api = {
  defaultBaseUrl: 'https://api.anthropic.com/v1',
  model: (modelId, connection) => createAnthropic(connection)(modelId),
  read({ content, finishReason }, body) {
    const [rounded, kept] = [inputsIn(JSON.parse(body)), inputsIn(jsonKeepingDigits(body))];
    return {
      content: content.map((part) =>
        part.type === 'tool-call' ? { ...part, input: asWritten(rounded.shift(), kept.shift()) } : part,
      ),
      reason: finishReason.raw,
    };
  },
  parsesArguments: true,
};
