import { isJsonObject } from '#libs/configuration/json';

/** A value's JSON text, from two readings of it: `rounded` knows what was a number, and `kept` has its digits. */
export function asWritten(rounded: unknown, kept: unknown): string {
  if (typeof rounded === 'number') return String(kept);
  const inner = ([key, value]: [string, unknown]): string => asWritten(value, (kept as Record<string, unknown>)[key]);
  if (Array.isArray(rounded)) return `[${Object.entries(rounded).map(inner).join()}]`;
  if (!isJsonObject(rounded)) return JSON.stringify(rounded ?? null);
  const fields = Object.entries(rounded).map((field) => `${JSON.stringify(field[0])}:${inner(field)}`);
  return `{${fields.join()}}`;
}
