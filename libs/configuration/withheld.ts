import { type CapabilityChange, capabilityChanges } from './capabilities.js';
import { diffConfigurations, type FieldChange } from './diff.js';
import { isJsonObject } from './json.js';
import type { Conflict } from './merge.js';
import type { Configuration } from './schema.js';

export const WITHHELD = '[withheld: this server hides agent source]';

/** A field that is not named here is source. Criteria are, since nothing tells which were made from the instructions. */
const SHOWN: readonly string[] = ['title', 'description', 'model', 'parameters', 'tools', 'gates', 'queues', 'limits'];

export function isShown(field: string): boolean {
  return SHOWN.includes(field);
}

/** What may be seen of a configuration, or of unchecked edits. It is marked twice, so that a save of it is refused. */
export function withoutSource(config: object): Configuration {
  const shown = Object.entries(config).filter(([field]) => isShown(field));
  const variables = 'variables' in config && isJsonObject(config.variables) && withoutDefaults(config.variables);
  return {
    ...Object.fromEntries(shown),
    instructions: WITHHELD,
    ...(variables && { variables }),
    extra: { sourceWithheld: true },
  };
}

/** Callers must know which variables there are, and which of them are required. */
function withoutDefaults(variables: object): Configuration['variables'] {
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, value === null ? null : WITHHELD]));
}

/** Whether it was read from a server that hides source, and so lacks it. */
export function lacksSource({ instructions, variables, extra }: Partial<Configuration>): boolean {
  // Edits are unchecked, so their instructions may be anything.
  const texts: unknown[] = [instructions, ...Object.values(variables ?? {})];
  return extra?.sourceWithheld === true || texts.some((text) => typeof text === 'string' && text.includes(WITHHELD));
}

/** The same of an input, whose system prompt is source. */
export function lacksPrompt(input: unknown = null): boolean {
  return JSON.stringify(input).includes(WITHHELD);
}

/** It says that source changed, and not how. */
export function diffWithoutSource(before: Configuration, after: Configuration): FieldChange[] {
  return diffConfigurations(before, after).map((change) =>
    isShown(change.field) ? change : { field: change.field, before: null, after: null, patch: `${WITHHELD}\n` },
  );
}

/** The names of files and skills, and the keys of `extra`, are source too. */
export function capabilityChangesWithoutSource(before: Configuration, after: Configuration): CapabilityChange[] {
  return capabilityChanges(before, after).map(({ item, ...change }) =>
    isShown(change.field) || change.field === 'variables' ? { ...change, item } : change,
  );
}

/** It says in which field, and not where in it. */
export function conflictWithoutSource(conflict: Conflict): Conflict {
  const { field } = conflict;
  return isShown(field) ? conflict : { field, path: [], line: null, base: WITHHELD, mine: WITHHELD, theirs: WITHHELD };
}
