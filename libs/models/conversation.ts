import type { LanguageModelV3Message } from '@ai-sdk/provider';
import type { ModelParameters } from '#libs/configuration/schema';

export interface Tool {
  /** Any name: one that providers refuse, such as `crm.refund`, goes under its listed name, and comes back as it was. */
  name: string;
  description?: string;
  /** JSON Schema. The model is shown it; checking a call's input is up to whoever runs the tool. */
  inputSchema: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, which may not be JSON. Parsing would round a long integer. */
  arguments: string;
}

export interface AssistantMessage {
  role: 'assistant';
  /** Without the model's thinking. */
  text: string;
  toolCalls?: ToolCall[];
  /** The reply as it came, with the thinking and signatures that its provider needs back. */
  original?: { message: LanguageModelV3Message; inputTokens: number };
}

export type Message =
  | { role: 'user'; text: string }
  | AssistantMessage
  | { role: 'tool'; call: Pick<ToolCall, 'id' | 'name'>; text: string; isError?: boolean };

export interface Prompt {
  parameters?: ModelParameters;
  system?: string;
  messages: readonly Message[];
  tools?: readonly Tool[];
}

/** Zero where the provider does not count. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Those of the input that the provider had cached. */
  cachedInputTokens?: number;
}

/** It can be appended to `messages` as it is, to go on with the conversation. */
export interface Answer extends AssistantMessage {
  toolCalls: ToolCall[];
  usage: Usage;
  /** The answer was cut off at the limit on output tokens. It then has no tool calls. */
  truncated: boolean;
}
