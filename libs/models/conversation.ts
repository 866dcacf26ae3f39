// A conversation is text only. It has no image or file parts, which the `ai` package would download from their URL.
import type { ProviderMetadata } from 'ai';

export interface Tool {
  /** Any name: one that providers refuse, such as `crm.refund`, goes under another, and comes back as it was. */
  name: string;
  description?: string;
  /** JSON Schema. The model is shown it; checking a call's input is up to whoever runs the tool. */
  inputSchema: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

/** A model's thinking, which some providers need back unchanged along with the results of its tool calls. */
export interface Reasoning {
  text: string;
  providerMetadata?: ProviderMetadata;
}

export interface AssistantMessage {
  role: 'assistant';
  text: string;
  toolCalls?: ToolCall[];
  reasoning?: Reasoning[];
}

export type Message =
  | { role: 'user'; text: string }
  | AssistantMessage
  | { role: 'tool'; call: Pick<ToolCall, 'id' | 'name'>; text: string; isError?: boolean };

export interface Prompt {
  system?: string;
  messages: readonly Message[];
  tools?: readonly Tool[];
  maxOutputTokens?: number;
}

/** Zero where the provider does not count. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

/** It can be appended to `messages` as it is, to go on with the conversation. */
export interface Answer extends Required<AssistantMessage> {
  usage: Usage;
  /** The answer was cut off at the limit on output tokens. */
  truncated: boolean;
}
