import { z } from 'zod';
import { changedFields } from './diff.js';
import { sameValue } from './normalise.js';
import { type Configuration, RunLimits } from './schema.js';

export const CapabilityChange = z
  .object({
    field: z.enum([
      'model',
      'parameters',
      'variables',
      'tools',
      'gates',
      'queues',
      'files',
      'skills',
      'limits',
      'extra',
    ]),
    item: z.string().optional(),
    change: z.enum(['added', 'removed', 'changed', 'reordered']),
    effect: z
      .enum(['widening', 'narrowing', 'neither', 'breaking'])
      .describe('What cannot be judged is widening. A newly required variable is breaking: a run without it fails.'),
  })
  .meta({ id: 'CapabilityChange' });
export type CapabilityChange = z.infer<typeof CapabilityChange>;

type Field = CapabilityChange['field'];
type Change = CapabilityChange['change'];
type Effect = CapabilityChange['effect'];

export function capabilityChanges(before: Configuration, after: Configuration): CapabilityChange[] {
  return changedFields(before, after).flatMap((changed): CapabilityChange[] => {
    const field = CapabilityChange.shape.field.safeParse(changed).data;
    if (field === undefined) return [];
    const changes = changesOf(field, before, after);
    return changes.length > 0 ? changes : [{ field, change: 'reordered', effect: 'neither' }];
  });
}

function changesOf(field: Field, before: Configuration, after: Configuration): CapabilityChange[] {
  const compareItems = (effectOf: (change: Change, item: string) => Effect): CapabilityChange[] =>
    itemChanges(itemsOf(field, before), itemsOf(field, after)).map(([item, change]) => ({
      field,
      item,
      change,
      effect: effectOf(change, item),
    }));
  const grant = (change: Change): Effect => (change === 'removed' ? 'narrowing' : 'widening');

  switch (field) {
    case 'model':
      return [{ field, change: 'changed', effect: 'widening' }];
    case 'parameters':
      return compareItems((_, item) =>
        item === 'maxOutputTokens' ? ofLimit(before.parameters?.[item], after.parameters?.[item]) : 'neither',
      );
    case 'variables':
      return compareItems((_, name) => (after.variables?.[name] === null ? 'breaking' : 'neither'));
    case 'tools':
      return [...toolListChange(before, after), ...compareItems(grant)];
    case 'queues':
    case 'files':
    case 'skills':
      return compareItems(grant);
    case 'gates':
      return compareItems((change, tool) => {
        if (change === 'added') return 'narrowing';
        return before.tools?.includes(tool) && after.tools?.includes(tool) === false ? 'neither' : 'widening';
      });
    case 'limits':
      return compareItems((_, item) => {
        const limit = RunLimits.keyof().parse(item);
        return ofLimit(before.limits?.[limit], after.limits?.[limit]);
      });
    case 'extra':
      return compareItems(() => 'widening');
  }
}

function ofLimit(before = Infinity, after = Infinity): Effect {
  return after < before ? 'narrowing' : 'widening';
}

/** Some workers read a missing list as "every tool", so losing the list widens. */
function toolListChange(before: Configuration, after: Configuration): CapabilityChange[] {
  if (!after.tools) return [{ field: 'tools', change: 'removed', effect: 'widening' }];
  return before.tools ? [] : [{ field: 'tools', change: 'added', effect: 'narrowing' }];
}

function itemsOf(field: Field, config: Configuration): Map<string, unknown> {
  const value = config[field] ?? {};
  if (!Array.isArray(value)) return new Map(Object.entries(value));
  return new Map(value.map((item: string | { name: string }) => [typeof item === 'string' ? item : item.name, item]));
}

function itemChanges(before: Map<string, unknown>, after: Map<string, unknown>): [string, Change][] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((item): [string, Change][] => {
    if (!before.has(item)) return [[item, 'added']];
    if (!after.has(item)) return [[item, 'removed']];
    return sameValue(before.get(item), after.get(item)) ? [] : [[item, 'changed']];
  });
}
