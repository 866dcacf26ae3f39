import { z } from 'zod';

export const code = (text) => `\`${text}\``;

export function table(headings, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 ? [line(headings), `|${'---|'.repeat(headings.length)}`, ...rows.map(line)].join('\n') : '';
}

export function typeOf(schema) {
  if (schema.enum) return schema.enum.map(code).join(', ');
  if ('const' in schema) return code(schema.const);
  const options = schema.anyOf ?? schema.oneOf;
  if (options) return [...new Set(options.map(typeOf))].join(' or ');
  if (schema.type === 'array') return `list of ${typeOf(schema.items ?? {})}`;
  return [schema.type ?? 'any JSON'].flat().join(' or ');
}

/** Each field of a JSON Schema, and then the fields inside it. */
export function* fieldsOf(schema, path = '') {
  if (schema.items) yield* fieldsOf(schema.items, `${path}[]`);
  if (schema.additionalProperties) yield* fieldsOf(schema.additionalProperties, `${path}.NAME`);
  for (const option of schema.anyOf ?? schema.oneOf ?? []) yield* fieldsOf(option, path);
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const inner = path ? `${path}.${name}` : name;
    yield { path: inner, field, isRequired: schema.required?.includes(name) };
    yield* fieldsOf(field, inner);
  }
}

/** As people write it, and with named schemas spelt out where they are used. */
export function inputSchemaOf(schema) {
  const json = z.toJSONSchema(z.object({ it: schema }), { io: 'input', unrepresentable: 'any' });
  const inline = (_, value) => (value?.$ref ? { ...json.$defs[value.$ref.split('/').at(-1)], ...value } : value);
  return JSON.parse(JSON.stringify(json.properties.it, inline));
}
