import type { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

/** A longer list of choices, such as the types of event, costs more than it tells. */
const MOST_CHOICES = 20;
const ANY_JSON: Schema[] = [{ type: 'string' }, { type: 'object', properties: {} }];

/**
 * A schema in the few keywords that every model provider takes, since one that it does not know makes it refuse the
 * whole list of tools. It only guides the model: a call is still checked against the route's own schema.
 */
export function portableSchema(given: Schema, definitions = given.$defs ?? {}): Schema {
  const { $ref, anyOf, oneOf, format } = given;
  const portable = (inner: unknown): Schema => portableSchema(inner as Schema, definitions);
  const description = given.description ?? (format === 'date-time' ? 'An RFC 3339 time.' : undefined);
  if ($ref) return { ...portable(definitions[$ref.replace('#/$defs/', '')]), ...(description && { description }) };
  const branches = (anyOf ?? oneOf)?.filter(({ type }) => type !== 'null').map(portable);
  if (branches) return { ...merged(branches), ...(description && { description }) };
  // Vertex takes `anyOf` only with nothing beside it.
  if (!given.type) return { anyOf: ANY_JSON.map((branch) => ({ ...branch, description })) };

  const { type, required, items, properties = {} } = given;
  const choices = given.const === undefined ? given.enum : [given.const];
  const fields = Object.entries(properties).map(([name, field]) => [name, portable(field)] as const);
  return {
    type,
    description,
    ...(type === 'string' && choices && choices.length <= MOST_CHOICES && { enum: choices }),
    ...(type === 'array' && { items: portable(items ?? {}) }),
    ...(type === 'object' && { properties: Object.fromEntries(fields), required }),
  };
}

/** Objects become one with the fields of all. Of other choices one is shown: text, if it is among them. */
function merged(branches: Schema[]): Schema | undefined {
  if (!branches.every(({ type }) => type === 'object'))
    return branches.find(({ type }) => type === 'string') ?? branches[0];
  const properties: Record<string, Schema> = {};
  for (const [name, field] of branches.flatMap((each) => Object.entries(each.properties as Record<string, Schema>))) {
    const earlier = properties[name]?.enum;
    properties[name] = earlier && field.enum ? { ...field, enum: [...earlier, ...field.enum] } : field;
  }
  const required = Object.keys(properties).filter((name) => branches.every((each) => each.required?.includes(name)));
  return { type: 'object', properties, required };
}
