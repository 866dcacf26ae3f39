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
