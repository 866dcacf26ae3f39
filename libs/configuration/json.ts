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
const NUMBER = /^(-?)(\d+)(?:\.(\d+))?(?:e\+?(\d+))?$/i;

/** The digits of a number that spells out an integer past 2^53 - 1, be it with `.0` or as 9.007199254740993e15. */
function longDigitsOf(token: string): string | undefined {
  if (!(Math.abs(Number(token)) > Number.MAX_SAFE_INTEGER)) return undefined;
  const [, sign, whole, fraction = '', exponent = '0'] = NUMBER.exec(token) ?? [];
  const shift = Number(exponent);
  if (whole === undefined || fraction.length < shift || /[1-9]/.test(fraction.slice(shift))) return undefined;
  return sign + (whole + fraction.slice(0, shift)).replace(/^0+/, '');
}

export function longIntegersIn(json: string): string[] {
  return json.match(STRING_OR_NUMBER)?.flatMap((token) => longDigitsOf(token) ?? []) ?? [];
}

/**
 * For JSON whose writer cannot be asked to change it: an integer that a double may round is read as a string of the
 * same digits.
 */
export function jsonKeepingDigits(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!/[\d.]{16}/.test(text)) return value;
  const quoted = (token: string): string => {
    const digits = longDigitsOf(token);
    return digits === undefined ? token : `"${digits}"`;
  };
  return JSON.parse(text.replace(STRING_OR_NUMBER, quoted));
}
