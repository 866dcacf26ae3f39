import type { z } from 'zod';
import type { Answer } from './conversation.js';
import { nonsense } from './model-error.js';

/** Said in the prompt too, since a plain server ignores `response_format`, or enforces it unseen by the model. */
export function askForObject(system: string | undefined, jsonSchema: object): string {
  const request = `Answer with one JSON object and nothing else. It must match this JSON Schema:\n${JSON.stringify(jsonSchema)}`;
  return system === undefined ? request : `${system}\n\n${request}`;
}

/** A local model's thinking. Its chat template may have written the opening tag for it. */
const THINKING = /^\s*<think>[^]*?(<\/think>|$)|^(?!\s*(\{|```))[^]*?<\/think>/;

/**
 * Takes all from the first brace to the last, which passes over a code fence or a polite line. Two objects are then
 * no JSON, as they must be: one could be a verdict that the model only quotes from its evidence.
 */
function parseJson(text: string): unknown {
  const answer = text.replace(THINKING, '');
  try {
    return JSON.parse(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1));
  } catch {
    throw nonsense('is not one JSON object');
  }
}

export function readObject<Schema extends z.ZodObject>(schema: Schema, { text, truncated }: Answer): z.output<Schema> {
  if (truncated) throw nonsense('was cut off at its limit on output tokens');
  const parsed = schema.safeParse(parseJson(text));
  if (parsed.success) return parsed.data;
  // Only the schema's own keys are named: any other is the model's text.
  const keys = Object.keys(schema.shape).filter((key) => parsed.error.issues.some(({ path }) => path[0] === key));
  throw nonsense(`does not match the schema${keys.length > 0 ? ` in ${keys.join(', ')}` : ''}`);
}
