import type { z } from 'zod';
import { UsageError } from './errors.js';
import { table } from './output/table.js';

type Schema = z.ZodObject<Record<string, z.ZodType>>;

/** Reads `key=value` words against a schema's fields. A value is JSON, or else text. */
export function readAssignments<Fields extends Schema>(schema: Fields, words: string[]): Partial<z.output<Fields>> {
  const entries = words.map((word): [string, unknown] => {
    const [, key = '', text = ''] = /^([^=]*)=([^]*)$/.exec(word) ?? [];
    const field = Object.hasOwn(schema.shape, key) ? schema.shape[key] : undefined;
    if (!field) {
      throw new UsageError(`Expected KEY=VALUE, not "${word}". The keys are ${Object.keys(schema.shape).join(', ')}.`);
    }
    const { data, error } = field.safeParse(jsonOrText(text));
    if (error) throw new UsageError(`${word}: ${error.issues[0]?.message}.`, field.description);
    return [key, data];
  });
  const repeated = entries.find(([key], index) => entries.findIndex(([other]) => other === key) < index);
  if (repeated) throw new UsageError(`${repeated[0]} was given more than once, and takes only one value.`);
  return Object.fromEntries(entries) as Partial<z.output<Fields>>;
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function valuesTable(schema: Schema, values: object): string[] {
  return table(
    Object.entries(values),
    {
      key: ([key]) => key,
      value: ([, value]) => JSON.stringify(value),
      meaning: ([key]) => schema.shape[key]?.description,
    },
    'There is nothing to set.',
  );
}
