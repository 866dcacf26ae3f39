import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { proxySecrets } from '#libs/redaction/proxy-login';
import { Redactor } from '#libs/redaction/redactor';
import type { Prompt } from './conversation.js';

const READ_CHARACTERS = 2000;
const SHOWN_CHARACTERS = 500;
/** A stretch of this length that is also in the prompt is taken for a quotation. */
const QUOTE_LENGTH = 16;

/** Where servers put their reason. OpenRouter passes that of the provider behind it as `raw`; Gemini sends a list. */
const Reason: z.ZodType<string> = z.lazy(() =>
  z.union([
    z.string(),
    z.object({ metadata: z.object({ raw: z.string() }) }).transform(({ metadata }) => metadata.raw),
    z.object({ message: Reason }).transform(({ message }) => message),
    z.object({ error: Reason }).transform(({ error }) => error),
    z.object({ detail: Reason }).transform(({ detail }) => detail),
    z.object({ msg: z.string() }).transform(({ msg }) => msg),
    z.array(Reason).transform((reasons) => reasons.join(' ')),
  ]),
);

function reasonIn(body: string): string {
  try {
    return Reason.safeParse(JSON.parse(body)).data ?? '';
  } catch {
    // Plain text is a reason too, but a page of HTML or half a reply is not.
    return /^\s*[<{[]|^data:/.test(body) ? '' : body;
  }
}

/**
 * A provider's own words for a failure, or ''. They go to people who may not read the prompt, such as where source is
 * hidden, so what they quote of it is removed along with secrets.
 */
export async function providerReason(body: string, apiKey: string, { system = '', messages }: Prompt): Promise<string> {
  const reason = reasonIn(body);
  if (reason === '') return '';
  // Without its last word, which may be the start of a secret.
  const start =
    reason.length > READ_CHARACTERS ? reason.slice(0, Math.max(reason.lastIndexOf(' ', READ_CHARACTERS), 0)) : reason;
  const redactor = new Redactor([apiKey, ...proxySecrets()]);
  // Without the marks' numbers, which mean something else in the reviser's conversation.
  const redacted = (await redactor.redact(start)).replace(/\[redacted-secret-\d+\]/g, '[redacted]');
  const said = messages.flatMap((message) => [
    message.text,
    ...(message.role === 'assistant' ? (message.toolCalls ?? []).map((call) => call.arguments) : []),
  ]);
  const shown = withoutQuotes(flattened(redacted), [apiKey, system, ...said].map(flattened));
  return (shown.length > SHOWN_CHARACTERS ? `${shown.slice(0, SHOWN_CHARACTERS)}…` : shown).toWellFormed();
}

/** On one line and without escapes, so that a text is the same however often it was quoted. */
function flattened(text: string): string {
  return text
    .replace(/\\+([nrt])?/g, (_, letter) => (letter ? ' ' : ''))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

function withoutQuotes(reason: string, texts: string[]): string {
  const stretches = new Set(reason.split('').map((_, at) => reason.slice(at, at + QUOTE_LENGTH)));
  const quoted = new Set(texts.filter(({ length }) => length >= LIMITS.shortestSecret && length < QUOTE_LENGTH));
  for (const text of texts) {
    for (let at = 0; at + QUOTE_LENGTH <= text.length; at++) {
      const stretch = text.slice(at, at + QUOTE_LENGTH);
      if (stretches.has(stretch)) quoted.add(stretch);
    }
  }
  const characters = reason.split('');
  for (const quote of quoted) {
    for (let at = reason.indexOf(quote); at >= 0; at = reason.indexOf(quote, at + 1))
      characters.fill('\n', at, at + quote.length);
  }
  return characters.join('').replace(/\n+/g, '[…]');
}
