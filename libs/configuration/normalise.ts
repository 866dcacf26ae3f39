import canonicalize from 'canonicalize';
import type { Configuration } from './schema.js';

export function isEmpty(value: unknown): boolean {
  return value === undefined || value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}

/**
 * One form for configurations that mean the same, which is what gets hashed and compared. An empty field equals
 * a missing one, `tools` aside, and criterion ids and derived criteria are left out because they follow from the rest.
 */
export function normalise(config: Configuration): Configuration {
  const listed = config.criteria?.every(({ derived }) => derived) ? undefined : config.criteria;
  const criteria = listed?.map(({ id, derived, severity = 'medium', ...rest }) => ({ ...rest, severity }));
  const fields = Object.entries({ ...config, criteria }).filter(([field, value]) =>
    field === 'tools' ? value !== undefined : !isEmpty(value),
  );
  return { ...Object.fromEntries(fields), instructions: config.instructions };
}

export function sameValue(left: unknown, right: unknown): boolean {
  return left === right || (typeof left === 'object' && canonicalize(left) === canonicalize(right));
}
