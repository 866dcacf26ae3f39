import { ModelError } from './model-error.js';
import { retryAfterMs } from './retry-after.js';
import type { Received } from './transport.js';

const PROMPT_TOO_LONG = /context[ _](length|size|window)|prompt is too long/i;
const OUT_OF_CREDIT = /insufficient_quota|credit balance/i;
const SCHEMA_REFUSED = /response_format|json_schema|text\.format|grammar/i;
/** Groq parses a model's calls itself, and answers 400 for a broken one. */
const BROKEN_OUTPUT = /tool_use_failed|output_parse_failed|json_validate_failed/;

function meaningOf(status: number, body: string): [meaning: string, retryable: boolean] {
  if (status < 300) return ['its answer was cut off or is not in the form of its API', true];
  if (status < 400) return ['it redirects, which is not followed. Set baseUrl to the final address', false];
  if (status === 401 || status === 403) return ['it refuses the key. Check apiKeyEnv, and what the key may use', false];
  if (status === 402 || OUT_OF_CREDIT.test(body)) return ['the account is out of credit', false];
  if (status === 404)
    return ["it has no such model or address. Check the model's name, and that baseUrl has its /v1", false];
  if (status === 429) return ['its rate limit is reached', true];
  if (BROKEN_OUTPUT.test(body)) return ['the model wrote something that it could not parse', true];
  if (status === 413 || PROMPT_TOO_LONG.test(body)) return ['the prompt is too long for the model', false];
  if (status === 503 || status === 529) return ['it is overloaded or not ready', true];
  if (status >= 500 || status === 408 || status === 409) return ['it failed to handle the call', true];
  return ['it refuses the request', false];
}

/** Says what an answer's status and body mean, and then the provider's own `reason`, if it gave one. */
export function failureOf(provider: string, { status, headers, body }: Received, reason: string): ModelError {
  const [meaning, retryable] = meaningOf(status, body);
  // A refusal of the key often quotes some of it.
  const quoted = reason === '' || status === 401 ? '' : ` It says: ${reason}`;
  return new ModelError(
    `The provider "${provider}" answered ${status}: ${meaning}.${quoted}`,
    retryable,
    retryAfterMs(headers),
    status,
  );
}

/** Whether a server turned down being held to a JSON schema. Some say so with a 500. */
export function refusesSchema({ status, body }: Received): boolean {
  return [400, 422, 500, 501].includes(status) && SCHEMA_REFUSED.test(body) && !BROKEN_OUTPUT.test(body);
}
