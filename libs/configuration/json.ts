export function isJsonObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A long id that is written as a number would otherwise reach the agent rounded. */
export function exactJson(text: string): unknown {
  return JSON.parse(text, (key, value: unknown) => {
    if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
    throw new Error(`the number at "${key}" is too large to keep exactly, so put it in quotes`);
  });
}

/** A string is matched whole, so that the digits inside it are passed over. */
export const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?[1-9]\d{15,}(?:\.0+)?$/;

/**
 * For JSON whose writer cannot be asked to change it: an integer that a double may round is read as a string of the
 * same digits.
 */
export function jsonKeepingDigits(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return value;
  const quoted = (token: string): string =>
    LONG_INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  return JSON.parse(text.replace(STRING_OR_NUMBER, quoted));
}
