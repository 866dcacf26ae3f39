import canonicalize from 'canonicalize';
import { isEmpty } from './normalise.js';
import { Configuration } from './schema.js';

/** One thing that somebody put into a configuration: a whole field, or one of its items. */
export interface Item {
  field: keyof Configuration;
  item?: string;
  value: unknown;
}

/** All but the instructions. */
export function itemsIn(config: Configuration): Item[] {
  return Configuration.keyof().options.flatMap((field): Item[] => {
    if (isEmpty(config[field])) return [];
    switch (field) {
      case 'instructions':
        return [];
      case 'title':
      case 'description':
      case 'model':
        return [{ field, value: config[field] }];
      case 'tools':
      case 'gates':
      case 'queues':
        return [...new Set(config[field])].map((item) => ({ field, item, value: item }));
      case 'files':
      case 'skills':
        return config[field]!.map((value) => ({ field, item: value.name, value }));
      case 'criteria':
        // A derived criterion is no other for being listed later.
        return config[field]!.map(({ derived, ...value }) => ({ field, item: value.id, value }));
      case 'variables':
      case 'parameters':
      case 'limits':
      case 'extra':
        return Object.entries(config[field]!).map(([item, value]: [string, unknown]) => ({ field, item, value }));
    }
  });
}

/** Equal for items that are the same. */
export function itemKey(item: Item): string {
  return canonicalize(item)!;
}
