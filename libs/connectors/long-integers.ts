// Inside Revline an integer past 2^53 - 1 is a string of its digits. This turns it at the connector's end.
import { randomUUID } from 'node:crypto';
import { isJsonObject, jsonKeepingDigits } from '#libs/configuration/json';

type Schema = Record<string, unknown>;

/** JSON.stringify cannot write such a number, so it travels that far as a string behind this mark. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');
const BOUND = /^(?:(?:exclusiveM|m)(?:in|ax)imum|multipleOf|m(?:in|ax)(?:Length|Items|Properties|Contains))$/;

function isLongInteger(value: unknown): value is string {
  return typeof value === 'string' && /^-?[1-9]\d{15,}$/.test(value) && !Number.isSafeInteger(Number(value));
}

/** What is not JSON stays as it is, for its reader to refuse. */
export function withQuotedIntegers(json: string): string {
  if (!/[\d.]{16}/.test(json)) return json;
  try {
    return JSON.stringify(jsonKeepingDigits(json));
  } catch {
    return json;
  }
}

export function withBareIntegers(json: string): string {
  return json.replace(MARKED, '$1');
}

/** A bound in quotes, such as the largest 64-bit integer, would make the schema invalid. The connector still holds it. */
export function withoutLongBounds<Value>(schema: Value): Value {
  const omit = (key: string, value: unknown): unknown => (BOUND.test(key) && isLongInteger(value) ? undefined : value);
  return JSON.parse(JSON.stringify(schema, omit)) as Value;
}

/** Marks for `withBareIntegers` each long integer in quotes for which the tool's schema takes a number, and no text. */
export function markIntegers(input: Record<string, unknown>, root: Schema | undefined): Record<string, unknown> {
  const mark = (value: unknown, schemas: unknown[]): unknown => {
    if (!isLongInteger(value) && (typeof value !== 'object' || value === null)) return value;
    const choices = choicesAmong(schemas, root);
    if (isLongInteger(value)) {
      const types = choices.flatMap(({ type }) => type);
      return !types.includes('string') && (types.includes('integer') || types.includes('number'))
        ? MARK + value
        : value;
    }
    const schemasAt = (key: string | number): unknown[] =>
      choices.map(({ prefixItems, items, properties, additionalProperties }) =>
        typeof key === 'number'
          ? (at(prefixItems ?? items, key) ?? items)
          : (at(properties, key) ?? additionalProperties),
      );
    if (Array.isArray(value)) return value.map((item, index) => mark(item, schemasAt(index)));
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mark(inner, schemasAt(key))]));
  };
  return mark(input, [root]) as Record<string, unknown>;
}

function at(value: unknown, key: string | number): unknown {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
}

/** These schemas, with all that they refer to or choose among. A set is visited as it grows, and ends any cycle. */
function choicesAmong(schemas: unknown[], root: unknown): Schema[] {
  const found = new Set(schemas.filter(isJsonObject));
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    const target = typeof $ref === 'string' ? $ref.split('/').slice(1).reduce(at, root) : undefined;
    for (const inner of [target, anyOf, oneOf, allOf].flat().filter(isJsonObject)) found.add(inner);
  }
  return [...found];
}
