import { faultAt } from '#libs/configuration/faults';
import { isJsonObject, jsonKeepingDigits, longIntegersIn } from '#libs/configuration/json';
import { LIMITS } from '#libs/configuration/limits';
import { Refusal, refusalOf } from '#libs/domain/kernel/refusal';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Room for the body's own fields around a value that is at the limit. */
const DEEPEST = LIMITS.valueDepth + 4;

export function parseBody(bytes: Buffer): Record<string, unknown> {
  const body = parseJson(bytes);
  if (!isJsonObject(body)) throw invalidAt([], 'The body must be a JSON object');
  return body;
}

/** What the log could not keep exactly is refused. */
export function parseJson(bytes: Uint8Array, longIntegers: 'refused' | 'as-text' = 'refused'): unknown {
  let text: string;
  let body: unknown;
  try {
    text = utf8.decode(bytes);
    body = longIntegers === 'as-text' ? jsonKeepingDigits(text) : JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body, and an answer to a mistake is often logged by its caller.
    const cause =
      error instanceof SyntaxError ? `valid JSON${/ at position \d+/.exec(error.message)?.[0] ?? ''}` : 'UTF-8';
    throw new Refusal('unparseable', `The body is not ${cause}. Send a JSON object, in UTF-8.`);
  }
  if (inspect(body, []) && longIntegers === 'refused') refuseRoundedIntegers(text);
  return body;
}

/** Returns whether it met a number that may have been rounded. */
export function inspect(value: unknown, path: (string | number)[]): boolean {
  if (typeof value === 'string' && !value.isWellFormed())
    throw invalidAt(path, 'Holds a lone surrogate, which is not text');
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) throw invalidAt(path, 'The number is too large. Send it as text');
    return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  }
  if (typeof value !== 'object' || value === null) return false;
  if (path.length >= DEEPEST)
    throw invalidAt(path.slice(0, 1), `Nested deeper than the limit of ${LIMITS.valueDepth} levels`);
  let large = false;
  for (const [key, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    inspect(key, path);
    path.push(key);
    large = inspect(inner, path) || large;
    path.pop();
  }
  return large;
}

export function refuseRoundedIntegers(text: string): void {
  for (const digits of longIntegersIn(text)) {
    if (Number(digits).toLocaleString('en', { useGrouping: false }) === digits) continue;
    throw invalidAt([], `The number ${digits} has more digits than JSON keeps exactly. Send it as text`);
  }
}

export function invalidAt(path: (string | number)[], message: string): Refusal {
  return refusalOf('invalid', [faultAt(path, message)]);
}
