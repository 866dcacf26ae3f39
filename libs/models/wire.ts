// Between our conversation and what the `ai` package and the providers take.
import { hash } from 'node:crypto';
import type { ModelMessage } from 'ai';
import { isJsonObject } from '#libs/configuration/json';
import type { Message, Tool, ToolCall } from './conversation.js';
import { nonsense } from './model-error.js';

/** Providers take 1 to 64 of these characters. The hash keeps `a.b` apart from `a_b`, and is the same in every call. */
export function wireName(name: string): string {
  if (/^[\w-]{1,64}$/.test(name)) return name;
  return `${name.replace(/[^\w-]/g, '_').slice(0, 55)}_${hash('sha256', name).slice(0, 8)}`;
}

/** Providers refuse a union at the top of a tool's schema, so the model reads of it in the description. */
export function wireTool({ description, inputSchema }: Tool): Omit<Tool, 'name'> {
  const { anyOf, oneOf, allOf, ...plain } = inputSchema;
  const union = JSON.stringify({ anyOf, oneOf, allOf });
  return {
    description: union === '{}' ? description : `${description ?? ''}\nThe input must also match: ${union}`.trim(),
    inputSchema: { properties: {}, ...plain, type: 'object' },
  };
}

export function wireMessage(message: Message): ModelMessage {
  switch (message.role) {
    case 'user':
      return { role: 'user', content: [{ type: 'text', text: message.text }] };
    case 'assistant': {
      const { text, reasoning = [], toolCalls = [] } = message;
      return {
        role: 'assistant',
        content: [
          ...reasoning.map(({ text, providerMetadata }) => ({
            type: 'reasoning' as const,
            text,
            providerOptions: providerMetadata,
          })),
          { type: 'text', text },
          ...toolCalls.map(({ id, name, input }) => ({
            type: 'tool-call' as const,
            toolCallId: id,
            toolName: wireName(name),
            input,
          })),
        ],
      };
    }
    case 'tool': {
      const { call, text, isError } = message;
      const output = { type: isError ? ('error-text' as const) : ('text' as const), value: text };
      return {
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId: call.id, toolName: wireName(call.name), output }],
      };
    }
  }
}

export function readToolCall(
  { toolCallId, toolName, input }: { toolCallId: string; toolName: string; input: unknown },
  tools: readonly Tool[],
): ToolCall {
  // Instructions name a tool as we do, and a model may follow them rather than its list of tools.
  const tool = tools.find(({ name }) => wireName(name) === toolName || name === toolName);
  if (tool === undefined) throw nonsense('calls a tool that it was not given');
  if (!isJsonObject(input)) {
    throw nonsense('calls a tool with input that is not a JSON object');
  }
  return { id: toolCallId, name: tool.name, input };
}
