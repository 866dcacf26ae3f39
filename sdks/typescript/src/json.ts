import { inspect } from 'node:util';
import { attempt } from './files.js';

const withDigits = (_key: string, value: unknown): unknown => (typeof value === 'bigint' ? String(value) : value);

/** JSON text that the server takes. What JSON cannot hold, such as a cycle, is recorded as Node would print it. */
export function toJson(value: unknown): string | undefined {
  let json: string | undefined;
  try {
    json = JSON.stringify(value);
  } catch {
    json = attempt(() => JSON.stringify(value, withDigits)) ?? JSON.stringify(inspect(value));
  }
  // Text that was cut in the middle of an emoji holds a lone surrogate, which is not Unicode.
  return json?.includes('\\ud')
    ? json.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === '\\\\' ? found : '\ufffd'))
    : json;
}

/** An object of some `fields`, at least one, and of others that are JSON already. */
export function objectJson(fields: object, encoded: Record<string, string | undefined>): string {
  let json = toJson(fields)!.slice(0, -1);
  for (const [name, value] of Object.entries(encoded)) if (value !== undefined) json += `,"${name}":${value}`;
  return `${json}}`;
}

export function listJson(items: string[]): string {
  return `[${items.join(',')}]`;
}

export function parsed<Shape>(json: string): Shape | undefined {
  try {
    return (JSON.parse(json) as Shape | null) ?? undefined;
  } catch {
    return undefined;
  }
}
