import { isUtf8 } from 'node:buffer';
import { Payload } from '#libs/api/fields';
import { Refusal } from '#libs/domain/kernel/refusal';
import { invalidAt, parseJson } from '../../platform/http/json-body.js';

/** What opens so is JSON even if it is broken, and its sender should hear of that. */
const OPENS_AN_OBJECT = /^[\s[]*\{\s*"/;

function isJson(text: string): boolean {
  if (OPENS_AN_OBJECT.test(text)) return true;
  try {
    const value: unknown = JSON.parse(text);
    // As a number, the version 1.10 or a long id would come back as something else.
    return typeof value !== 'number' || String(value) === text.trim();
  } catch {
    return false;
  }
}

/** JSON as its value, and any other text as it is. The bytes alone decide, since no signature covers Content-Type. */
export function inputOf(content: Uint8Array): unknown {
  if (content.length === 0) return undefined;
  if (!isUtf8(content)) throw new Refusal('unparseable', 'The body is not UTF-8. Send JSON or text, in UTF-8.');
  const text = new TextDecoder().decode(content);
  const { data, error } = Payload.safeParse(isJson(text) ? parseJson(content, 'as-text') : text);
  if (error) throw invalidAt([], error.issues.map(({ message }) => message).join('. '));
  return data;
}

/** Undefined unless the body is a form. */
export function fieldsOf(content: Buffer): Record<string, string> | undefined {
  if (!/^\w+=/.test(content.toString('latin1', 0, 64))) return undefined;
  return Object.fromEntries(new URLSearchParams(content.toString()));
}
