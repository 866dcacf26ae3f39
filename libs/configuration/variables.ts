export type Variables = Record<string, string | null>;

interface Template {
  instructions: string;
  variables?: Variables;
}

const NAME = String.raw`\p{L}[\p{L}\p{M}\p{N}_-]*`;
export const VARIABLE_NAME = new RegExp(`^${NAME}$`, 'u');
const USE = new RegExp(String.raw`\{\{(${NAME})\}\}`, 'gu');

/** The names that stand in braces and are not declared. They are a fault only where there are `variables`. */
export function undeclaredNames({ instructions, variables = {} }: Template): string[] {
  const used = new Set(Array.from(instructions.matchAll(USE), ([, name]) => name!));
  return [...used].filter((name) => !Object.hasOwn(variables, name));
}

/** The required variables that have no value, sorted. */
export function missingValues({ variables = {} }: Template, values: Record<string, string>): string[] {
  return Object.keys(variables)
    .filter((name) => variables[name] === null && !Object.hasOwn(values, name))
    .sort();
}

/** In one pass, so that a value is never read as a template. */
export function render({ instructions, variables = {} }: Template, values: Record<string, string>): string {
  const all = { ...variables, ...values };
  return instructions.replace(USE, (use, name: string) => (Object.hasOwn(variables, name) ? (all[name] ?? use) : use));
}

/** How long `render` would make them, which may be far more than can be held. */
export function renderedLength({ instructions, variables = {} }: Template, values: Record<string, string>): number {
  const all = { ...variables, ...values };
  let { length } = instructions;
  for (const [use, name = ''] of instructions.matchAll(USE))
    if (Object.hasOwn(variables, name)) length += (all[name] ?? use).length - use.length;
  return length;
}
