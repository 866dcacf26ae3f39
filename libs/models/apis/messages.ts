import { createAnthropic } from '@ai-sdk/anthropic';
import { jsonKeepingDigits } from '#libs/configuration/json';
import { type Api, asWritten } from './api.js';

function inputsIn(reply: unknown): unknown[] {
  const { content } = reply as { content: { type: string; input?: unknown }[] };
  return content.filter(({ type }) => type === 'tool_use').map(({ input }) => input);
}

export const messages: Api = {
  defaultBaseUrl: 'https://api.anthropic.com/v1',
  model: (modelId, connection) => createAnthropic(connection)(modelId),
  providerOptions: ({ reasoningEffort: effort }) => ({ anthropic: { effort } }),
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
