// Local servers compile a schema into a grammar. llama.cpp refuses the whole request for an unanchored pattern or a
// large bound, and vLLM reads the pattern `\S` as "exactly one character".
import { isJsonObject } from '#libs/configuration/json';

type Schema = Record<string, unknown>;

const CONSTRAINTS = new Set([
  ...['pattern', 'minLength', 'maxLength'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  ...['uniqueItems', 'contains', 'minContains', 'maxContains', 'propertyNames'],
]);
/** A grammar spells out each item up to its bound. */
const MOST_COUNTED_ITEMS = 32;

const HOLDS_SCHEMAS = new Set(['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf']);
const HOLDS_NAMED_SCHEMAS = new Set(['properties', 'patternProperties', '$defs', 'definitions']);

/** For a zod refinement, which unlike a pattern is left out of the JSON Schema. */
export function isNotBlank(text: string): boolean {
  return text.trim() !== '';
}

/** Moves what a grammar cannot take into descriptions, where the model still reads it. Our side checks the answer. */
export function portableSchema({ $schema, ...schema }: Schema): Schema {
  const kept: [string, unknown][] = [];
  const told: string[] = [];
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLDS_SCHEMAS.has(keyword)) kept.push([keyword, inner(value)]);
    else if (HOLDS_NAMED_SCHEMAS.has(keyword) && isJsonObject(value))
      kept.push([keyword, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, inner(each)]))]);
    else if (!isConstraint(keyword, value)) kept.push([keyword, value]);
    else if (!goesWithoutSaying(value)) told.push(`${keyword} ${JSON.stringify(value)}`);
  }
  const own = typeof schema.description === 'string' ? `${schema.description} ` : '';
  if (told.length > 0) kept.push(['description', `${own}(${told.join(', ')})`]);
  return Object.fromEntries(kept);
}

function inner(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inner);
  return isJsonObject(value) ? portableSchema(value) : value;
}

function isConstraint(keyword: string, value: unknown): boolean {
  return keyword === 'minItems' || keyword === 'maxItems'
    ? Number(value) > MOST_COUNTED_ITEMS
    : CONSTRAINTS.has(keyword);
}

/** What zod writes on every integer and every record. */
function goesWithoutSaying(value: unknown): boolean {
  return /^(-?9007199254740991|\{"type":"string"\})$/.test(JSON.stringify(value));
}
