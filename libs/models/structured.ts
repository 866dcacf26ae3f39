import { z } from 'zod';
import { jsonKeepingDigits } from '#libs/configuration/json';
import type { Answer } from './conversation.js';
import { cutOff, nonsense } from './model-error.js';
import { portableSchema } from './portable-schema.js';

export function jsonSchemaOf(schema: z.ZodObject): object {
  return portableSchema(z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }));
}

/** Said in the prompt too, since a plain server ignores `response_format`, or enforces it unseen by the model. */
export function askForObject(system: string | undefined, jsonSchema: object): string {
  const request = `Answer with one JSON object and nothing else. It must match this JSON Schema:\n${JSON.stringify(jsonSchema)}`;
  return system === undefined ? request : `${system}\n\n${request}`;
}

/**
 * Takes all from the first brace to the last, which passes over a code fence or a polite line. Two objects are then
 * no JSON, as they must be: one could be a verdict that the model only quotes from its evidence.
 */
function parseJson(text: string): unknown {
  try {
    return jsonKeepingDigits(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    throw nonsense('is not one JSON object');
  }
}

export function readObject<Schema extends z.ZodObject>(schema: Schema, { text, truncated }: Answer): z.output<Schema> {
  if (truncated) throw cutOff();
  const parsed = schema.safeParse(parseJson(text));
  if (parsed.success) return parsed.data;
  // Only the schema's own keys are named: any other is the model's text.
  const keys = Object.keys(schema.shape).filter((key) => parsed.error.issues.some(({ path }) => path[0] === key));
  throw nonsense(`does not match the schema${keys.length > 0 ? ` in ${keys.join(', ')}` : ''}`);
}
