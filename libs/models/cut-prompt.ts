// Ollama does not refuse a prompt that is past its context. It drops the oldest messages, or the start of the text, and
// answers as usual. Only its count of input tokens shows that.
import type { Prompt } from './conversation.js';
import { ModelError } from './model-error.js';

/** Tokenizers split a text at least here: into words, numbers and runs of punctuation. */
const PIECE = /[^\p{L}\p{M}\p{N}]?[\p{L}\p{M}'’]+|\p{N}+|[^\s\p{L}\p{M}\p{N}]+/gu;
/** Room for a tokenizer that joins some of them. */
const LEEWAY = 0.75;
/** No context is this small, so a lower count is that of a server that does not really count. */
const SMALLEST_CUT = 256;
const CONTEXT_STEP = 1024;
const PADDING_WORDS = 32;

/** Sends a prompt, and gives only the count of its input tokens. */
type Recount = (prompt: Prompt) => Promise<number>;

export async function requireWholePrompt(
  provider: string,
  prompt: Prompt,
  count: number,
  recount: Recount,
): Promise<void> {
  if (count < SMALLEST_CUT) return;
  const pieces = piecesIn([{ text: prompt.system ?? '' }, ...prompt.messages]);
  if (count >= pieces * LEEWAY) {
    const isInDoubt = count < pieces || looksLikeContextSize(count) || grewTooLittle(prompt, count);
    if (!isInDoubt || (await readsTheStart(prompt, count, recount))) return;
  }
  throw new ModelError(
    `The prompt is too long for the model: the provider "${provider}" cut it to ${count} tokens, so its answer is not used. Give the model a longer context, in Ollama with OLLAMA_CONTEXT_LENGTH.`,
    false,
  );
}

function piecesIn(messages: readonly { text: string }[]): number {
  return messages.reduce((sum, { text }) => sum + (text.match(PIECE)?.length ?? 0), 0);
}

/** Ollama cuts to the context or to half of it, give or take the few tokens that it keeps from the start. */
function looksLikeContextSize(count: number): boolean {
  return Math.abs(count - Math.round(count / CONTEXT_STEP) * CONTEXT_STEP) <= 3;
}

/** Since the call before. A server that always gives one number does not count. */
function grewTooLittle({ messages }: Prompt, count: number): boolean {
  const last = messages.findLast((message) => message.role === 'assistant');
  const before = last?.original?.inputTokens;
  if (!last || !before || before === count) return false;
  return count < before + piecesIn(messages.slice(messages.lastIndexOf(last)));
}

/** If so, words that are put before the first message raise the count. */
async function readsTheStart({ messages, ...prompt }: Prompt, count: number, recount: Recount): Promise<boolean> {
  const padded = messages.map((each, at) =>
    at > 0 ? each : { ...each, text: 'and '.repeat(PADDING_WORDS) + each.text },
  );
  try {
    return (await recount({ ...prompt, messages: padded })) >= count + PADDING_WORDS / 2;
  } catch (error) {
    // A server that refuses a longer prompt does not cut one short.
    if (error instanceof ModelError && !error.retryable) return true;
    throw error;
  }
}
