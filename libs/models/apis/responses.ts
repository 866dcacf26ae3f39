import { createOpenAI } from '@ai-sdk/openai';
import type { Api } from './api.js';

export const responses: Api = {
  defaultBaseUrl: 'https://api.openai.com/v1',
  model: (modelId, connection) => createOpenAI(connection).responses(modelId),
  // By default OpenAI would keep each conversation, out of reach of an erasure. Its thinking travels encrypted instead.
  providerOptions: ({ reasoningEffort }) => ({ openai: { store: false, strictJsonSchema: false, reasoningEffort } }),
  // Left out, it means strict, and the model must then fill in every optional argument.
  toolOptions: { strict: false },
  // llama.cpp gives a call only its `call_id`. Of two `id`s in an object, the later one counts.
  repair: (body) => body.replaceAll('{"type":"function_call",', '{"id":"","type":"function_call",'),
  read({ content, finishReason }, body) {
    const { status, output = [] } = JSON.parse(body) as { status?: string; output?: { status?: string }[] };
    const unfinished = output.find((item) => item.status === 'incomplete');
    return { content, reason: finishReason.raw ?? unfinished?.status ?? status };
  },
};
