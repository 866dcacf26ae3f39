import type { LanguageModelV3GenerateResult, LanguageModelV3Message } from '@ai-sdk/provider';
import { isJsonObject, jsonKeepingDigits } from '#libs/configuration/json';
import { listedName } from '#libs/configuration/tool-names';
import type { Api, Reply } from './apis/api.js';
import type { Answer, Prompt, ToolCall } from './conversation.js';
import { ModelError, nonsense } from './model-error.js';
import { withoutThinking } from './thinking.js';

/** `eos` is Together's word, and `eos_token` Hugging Face's. Any reason that is not listed may be half an answer. */
const DONE = /^(stop|stop_sequence|end_turn|eos|eos_token|completed|tool_calls|tool_use|function_call)$/i;
const CUT_OFF = /^(length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded)$/i;

type Part = Extract<LanguageModelV3Message, { role: 'assistant' }>['content'][number];

export function readAnswer(
  api: Api,
  result: LanguageModelV3GenerateResult,
  body: string,
  { maxOutputTokens = Infinity, ...prompt }: Prompt & { maxOutputTokens?: number },
): Answer {
  const { finishReason, usage } = result;
  if (finishReason.unified === 'content-filter') throw new ModelError('The model declined to answer.', false);
  const { content, reason, providerOptions } = api.read(result, body);
  const [inputTokens, outputTokens] = [usage.inputTokens.total ?? 0, usage.outputTokens.total ?? 0];
  // Some servers call a reply done whenever they could parse it.
  const truncated = CUT_OFF.test(reason ?? '') || outputTokens >= maxOutputTokens;
  if (!truncated && !DONE.test(reason ?? '')) throw unfinished(reason);

  // Even a call that looks whole may lack its last arguments, or the calls that were to follow it.
  const parts = content.filter(({ type }) => !truncated || type !== 'tool-call');
  const toolCalls = callsIn(parts, prompt);
  const written = textIn(parts);
  const text = withoutThinking(written);
  if (!truncated && toolCalls.length === 0) {
    if (finishReason.unified === 'tool-calls') throw nonsense('announces a tool call, and holds none');
    // After a tool's result a model may well have nothing to add.
    const mayBeEmpty = prompt.messages.at(-1)?.role === 'tool' && text === written;
    if (text.trim() === '' && !mayBeEmpty) throw nonsense('is empty');
  }

  const message = { role: 'assistant' as const, content: parts.flatMap((part) => echo(api, part)), providerOptions };
  return {
    role: 'assistant',
    text,
    toolCalls,
    original: { message, inputTokens },
    usage: { inputTokens, outputTokens, cachedInputTokens: usage.inputTokens.cacheRead || undefined },
    truncated,
  };
}

function unfinished(reason: string | undefined): ModelError {
  const named = /^\w{1,64}$/.test(reason ?? '') ? `"${reason}"` : 'no known reason';
  return nonsense(`is unfinished: it ended with ${named}`);
}

function callsIn(parts: Reply['content'], { tools = [] }: Prompt): ToolCall[] {
  return parts
    .filter((part) => part.type === 'tool-call')
    .map(({ toolCallId, toolName, input }) => ({
      id: toolCallId,
      // Instructions name a tool as we do, and a model may follow them rather than its list of tools.
      name: tools.find(({ name }) => listedName(name) === toolName)?.name ?? toolName,
      arguments: input.trim() || '{}',
    }));
}

/** OpenAI's models mark what they say on the way to an answer as commentary. */
function textIn(parts: Reply['content']): string {
  const texts = parts.filter((part) => part.type === 'text');
  const final = texts.filter(({ providerMetadata }) => providerMetadata?.openai?.phase !== 'commentary');
  return (final.length > 0 ? final : texts).map(({ text }) => text).join('');
}

/** A part of a reply, as it goes back in the next request. */
function echo(api: Api, part: Reply['content'][number]): Part[] {
  const providerOptions = part.providerMetadata;
  if (part.type === 'reasoning' || (part.type === 'text' && part.text.trim() !== ''))
    return [{ type: part.type, text: part.text, providerOptions }];
  if (part.type !== 'tool-call') return [];
  const input = echoedArguments(api, part.input);
  return [
    { type: 'tool-call', toolCallId: part.toolCallId, toolName: listedName(part.toolName), input, providerOptions },
  ];
}

/** Servers refuse a whole conversation in which some call's arguments are no JSON object. */
function echoedArguments({ parsesArguments }: Api, text: string): unknown {
  try {
    const input = jsonKeepingDigits(text);
    if (!isJsonObject(input)) return {};
    return parsesArguments ? input : text;
  } catch {
    return {};
  }
}
