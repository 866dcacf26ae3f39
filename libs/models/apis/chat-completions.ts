import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { JSONObject } from '@ai-sdk/provider';
import { jsonKeepingDigits } from '#libs/configuration/json';
import { type Api, asWritten } from './api.js';

interface Completion {
  choices: [{ message: JSONObject & { tool_calls?: JSONObject[] | null } }];
}

/**
 * Servers keep thinking and its signatures under names of their own, and refuse each other's: `reasoning` at Groq and
 * Cerebras, `reasoning_content` at DeepSeek, `reasoning_details` at OpenRouter, `extra_content` at Gemini.
 */
const NEEDED_BACK = /^(reasoning|thinking|thought|extra_content$|encrypted_content$|provider_specific_fields$)/;

/** The package sends these options as fields of the message or the call. */
function neededBack(fields: JSONObject = {}): { openaiCompatible: JSONObject } {
  const isNeeded = ([key, value]: [string, unknown]): boolean =>
    // Mistral's content is a list, which holds the thinking.
    key === 'content' ? Array.isArray(value) : value !== null && NEEDED_BACK.test(key);
  return { openaiCompatible: Object.fromEntries(Object.entries(fields).filter(isNeeded)) };
}

function functionsIn(reply: unknown): JSONObject[] {
  return (reply as Completion).choices[0].message.tool_calls?.map((call) => call.function as JSONObject) ?? [];
}

/** Some servers give a call's arguments as an object, or leave them out where there are none. */
function withArgumentsAsText(body: string): string {
  try {
    const [reply, kept] = [JSON.parse(body) as unknown, functionsIn(jsonKeepingDigits(body))];
    for (const [at, call] of functionsIn(reply).entries())
      if (typeof call.arguments !== 'string') call.arguments = asWritten(call.arguments ?? {}, kept[at]?.arguments);
    return JSON.stringify(reply);
  } catch {
    // It is no completion, which the package reports.
    return body;
  }
}

export const chatCompletions: Api = {
  model: (modelId, connection) =>
    createOpenAICompatible({ ...connection, name: 'openaiCompatible', supportsStructuredOutputs: true })(modelId),
  // Strict mode refuses any schema with an optional field.
  providerOptions: ({ reasoningEffort, topK }) => ({
    openaiCompatible: { strictJsonSchema: false, reasoningEffort, top_k: topK },
  }),
  repair: withArgumentsAsText,
  read({ content, finishReason }, body) {
    const [{ message }] = (JSON.parse(body) as Completion).choices;
    const calls = content
      .filter((part) => part.type === 'tool-call')
      .map((call, at) => ({ ...call, providerMetadata: neededBack(message.tool_calls?.[at]) }));
    return {
      content: [...content.filter((part) => part.type === 'text'), ...calls],
      reason: finishReason.raw,
      providerOptions: neededBack(message),
    };
  },
};
