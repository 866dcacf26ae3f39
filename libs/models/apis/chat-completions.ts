import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { JSONObject } from '@ai-sdk/provider';
import type { Api } from './api.js';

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

export const chatCompletions: Api = {
  model: (modelId, connection) =>
    createOpenAICompatible({ ...connection, name: 'openaiCompatible', supportsStructuredOutputs: true })(modelId),
  // Strict mode refuses any schema with an optional field.
  providerOptions: { openaiCompatible: { strictJsonSchema: false } },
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
