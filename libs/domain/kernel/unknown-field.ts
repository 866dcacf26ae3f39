import type { z } from 'zod';

/**
 * The path of a field that the schema does not name, at any depth. It checks no value, and so costs a fraction of a
 * parse, which would also drop such a field in silence.
 */
export function unknownField(schema: z.core.$ZodType, value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === 'unknown') return undefined;
  if ('innerType' in def) return unknownField(def.innerType, value);
  if (def.type === 'union')
    return def.options.map((option) => unknownField(option, value)).reduce((all, field) => all && field);
  for (const key in value) {
    const field = fieldOf(def, key);
    if (!field) return key;
    const inner = unknownField(field, value[key as never]);
    if (inner !== undefined) return `${key}.${inner}`;
  }
  return undefined;
}

function fieldOf(def: z.core.$ZodTypes['_zod']['def'], key: string): z.core.$ZodType | undefined {
  if (def.type === 'object') return Object.hasOwn(def.shape, key) ? def.shape[key] : undefined;
  if (def.type === 'array') return def.element;
  return def.type === 'record' && (def.keyType as z.ZodType).safeParse(key).success ? def.valueType : undefined;
}
