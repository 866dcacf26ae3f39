import type { APICallError } from 'ai';
import { ModelError } from './model-error.js';
import { retryAfterMs } from './retry-after.js';

const PROMPT_TOO_LONG = /context[ _](length|size|window)|prompt is too long/i;
const OUT_OF_CREDIT = /insufficient_quota|credit balance/i;
const SCHEMA_REFUSED = /response_format|json_schema/i;

function meaningOf(status: number, body: string): [meaning: string, retryable: boolean] {
  if (status < 300) return ['its answer was cut off or is not in the form of its API', true];
  if (status < 400) return ['it redirects, which is not followed. Set baseUrl to the final address', false];
  if (status === 401 || status === 403) return ['it refuses the key. Check apiKeyEnv, and what the key may use', false];
  if (status === 402 || OUT_OF_CREDIT.test(body)) return ['the account is out of credit', false];
  if (status === 404)
    return ["it has no such model or address. Check the model's name, and that baseUrl has its /v1", false];
  if (status === 429) return ['its rate limit is reached', true];
  if (status === 413 || PROMPT_TOO_LONG.test(body)) return ['the prompt is too long for the model', false];
  if (status === 503 || status === 529) return ['it is overloaded or not ready', true];
  if (status >= 500 || status === 408 || status === 409) return ['it failed to handle the call', true];
  return ['it refuses the request. Check that the model exists, and takes tools if it is given any', false];
}

/** For what `fetch` threw: there was no answer at all. */
export function unreachable(provider: string, error: unknown): ModelError {
  const code = (error as { cause?: { code?: unknown } } | undefined)?.cause?.code;
  const detail = typeof code === 'string' && /^[A-Z_]+$/.test(code) ? ` (${code})` : '';
  return new ModelError(`The provider "${provider}" could not be reached${detail}.`, true);
}

/** Says in our own words what an answer's status and body mean. */
export function failureOf(provider: string, error: APICallError): ModelError {
  const { statusCode = 0, responseBody = '', responseHeaders = {} } = error;
  const [meaning, retryable] = meaningOf(statusCode, responseBody);
  const message = `The provider "${provider}" answered ${statusCode}: ${meaning}.`;
  return new ModelError(message, retryable, retryAfterMs(responseHeaders));
}

/** Whether an OpenAI-compatible server turned down being held to a JSON schema. Some say so with a 500. */
export function refusesSchema({ statusCode = 0, responseBody = '' }: APICallError): boolean {
  return [400, 422, 500, 501].includes(statusCode) && SCHEMA_REFUSED.test(responseBody);
}
