// Our conversation, in the form that the provider packages take.
import type { LanguageModelV3FunctionTool, LanguageModelV3Message, LanguageModelV3Prompt } from '@ai-sdk/provider';
import { listedName } from '#libs/configuration/tool-names';
import type { Message, Prompt, Tool } from './conversation.js';
import { portableSchema } from './portable-schema.js';

/** Providers refuse a union at the top of a tool's schema, so the model reads of it in the description. */
export function wireTool({ name, description, inputSchema }: Tool): LanguageModelV3FunctionTool {
  const { anyOf, oneOf, allOf, ...plain } = inputSchema;
  const union = JSON.stringify({ anyOf, oneOf, allOf });
  // OpenAI wants `properties`, and llama.cpp lets a model write no others unless the schema says so.
  const listsItsArguments = Object.keys(plain.properties ?? {}).length > 0 && union === '{}';
  const open = listsItsArguments ? {} : { properties: {}, additionalProperties: true };
  return {
    type: 'function',
    name: listedName(name),
    description: union === '{}' ? description : `${description ?? ''}\nThe input must also match: ${union}`.trim(),
    inputSchema: { ...open, ...portableSchema(plain), type: 'object' },
  };
}

export function wirePrompt({ system, messages }: Prompt): LanguageModelV3Prompt {
  return [...(system ? [{ role: 'system' as const, content: system }] : []), ...messages.map(wireMessage)];
}

function wireMessage(message: Message): LanguageModelV3Message {
  switch (message.role) {
    case 'user':
      return { role: 'user', content: [{ type: 'text', text: message.text }] };
    case 'assistant':
      return message.original?.message ?? { role: 'assistant', content: [{ type: 'text', text: message.text }] };
    case 'tool': {
      const { call, text, isError } = message;
      const output = { type: isError ? ('error-text' as const) : ('text' as const), value: text };
      return {
        role: 'tool',
        content: [{ type: 'tool-result', toolCallId: call.id, toolName: listedName(call.name), output }],
      };
    }
  }
}
