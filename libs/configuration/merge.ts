import { z } from 'zod';
import { isJsonObject } from './json.js';
import { mergeLines, type Three } from './merge-lines.js';
import { isEmpty, sameValue } from './normalise.js';

export const Side = z.enum(['mine', 'theirs', 'both']);
export type Side = z.infer<typeof Side>;

/** The side to keep in every conflict, or in each by its order. */
export type Keep = Side | (Side | null)[];

export const Conflict = z
  .object({
    field: z.string(),
    path: z.array(z.string()).describe('The keys, or names of items, that lead to it inside the field.'),
    line: z.int().nullable().describe('In a text, where it begins in the base. Only there can "both" be kept.'),
    base: z.unknown().describe('What both began from. Each of the three is null where it has nothing.'),
    mine: z.unknown(),
    theirs: z.unknown(),
  })
  .meta({ id: 'Conflict' });
export type Conflict = z.infer<typeof Conflict>;

export interface Merged<Config> {
  /** Mine stands in a conflict that is not settled. */
  config: Config;
  /** All of them, in the order by which `keep` goes. */
  conflicts: Conflict[];
  settled: boolean;
}

type Fields = Record<string, unknown>;

/** The lists whose items are told apart by a key of theirs, or by themselves. Any other list is one value. */
const ITEM_KEYS = new Map([
  ['tools', ''],
  ['gates', ''],
  ['queues', ''],
  ['criteria', 'text'],
  ['files', 'name'],
  ['skills', 'name'],
]);

/** Both sides' changes to `base`, by field, item and line. It takes unchecked edits too. */
export function mergeConfigurations<Config extends object>(configs: Three<Config>, keep: Keep = []): Merged<Config> {
  const conflicts: Conflict[] = [];
  let settled = true;
  // Each further text gets less effort, so that a thousand skills cost little more than one text.
  let textsMerged = 0;

  function ask([field = '', ...path]: string[], line: number | null, sides: Three<unknown>): Side {
    const side = typeof keep === 'string' ? keep : keep[conflicts.length];
    conflicts.push({ field, path, line, ...each(sides, (value) => value ?? null) });
    if (side && (side !== 'both' || line !== null)) return side;
    settled = false;
    return 'mine';
  }

  function merge(path: string[], values: Three<unknown>): unknown {
    const meant = path.length === 1 ? each(values, (value) => meaningOf(path[0]!, value)) : values;
    if (sameValue(meant.theirs, meant.base) || sameValue(meant.theirs, meant.mine)) return values.mine;
    if (sameValue(meant.mine, meant.base)) return values.theirs;
    return mergeParts(path, values) ?? (ask(path, null, values) === 'theirs' ? values.theirs : values.mine);
  }

  /** Undefined for a value that has no parts. */
  function mergeParts(path: string[], values: Three<unknown>): unknown {
    // An empty field is a missing one. But whoever takes away the list of tools may allow them all.
    const isField = path.length === 1 && path[0] !== 'tools';
    const or = (empty: unknown): Three<unknown> =>
      isField ? each(values, (value) => value ?? empty) : { ...values, base: values.base ?? empty };

    const [texts, objects, lists] = [or(''), or({}), or([])];
    if (all(texts, isText) && Object.values(texts).some((text: string) => text.includes('\n')))
      return mergeLines(texts, 1 / ++textsMerged, (sides, line) => {
        const shown = each(sides, (lines) => (lines.length > 0 ? lines.join('\n') : null));
        const side = ask(path, line, shown);
        return side === 'both' ? sides.theirs.concat(sides.mine) : sides[side];
      });
    // A check's fields mean nothing apart from its kind.
    if (all(objects, isJsonObject) && !(path[0] === 'criteria' && path[2] === 'check'))
      return Object.fromEntries(mergeEntries(path, each(objects, entriesOf)));
    const key = path[0] === 'extra' ? undefined : ITEM_KEYS.get(path.at(-1)!);
    if (key === undefined) return undefined;
    const items = each(lists, (list) => byKey(path[0] === 'criteria' ? asListed(list) : list, key));
    if (!all<Map<string, unknown>>(items, (map) => map instanceof Map)) return undefined;
    const matched = key === 'text' ? each(items, (side) => withRewordings(items.base, side)) : items;
    return mergeEntries(path, matched).map(([, item]) => item);
  }

  function mergeEntries(path: string[], maps: Three<Map<string, unknown>>): [string, unknown][] {
    const [first, second] = isReordered(maps.base, maps.mine) ? [maps.mine, maps.theirs] : [maps.theirs, maps.mine];
    return [...new Set([...first.keys(), ...second.keys()])].flatMap((key) => {
      const values = each(maps, (map) => map.get(key));
      const value = merge([...path, key], values);
      return value === undefined ? [] : [[key, value]];
    });
  }

  const config = Object.fromEntries(mergeEntries([], each(configs, entriesOf))) as Config;
  return { config, conflicts, settled };
}

function each<From, To>({ base, mine, theirs }: Three<From>, change: (value: From) => To): Three<To> {
  return { base: change(base), mine: change(mine), theirs: change(theirs) };
}

function all<Kind>(values: Three<unknown>, is: (value: unknown) => value is Kind): values is Three<Kind> {
  return is(values.base) && is(values.mine) && is(values.theirs);
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function entriesOf(fields: object): Map<string, unknown> {
  return new Map(Object.entries(fields));
}

/** What `normalise` makes of a field that may be anything. Derived criteria follow the merged instructions. */
function meaningOf(field: string, value: unknown): unknown {
  if (field !== 'tools' && isEmpty(value)) return undefined;
  if (field !== 'criteria' || !Array.isArray(value)) return value;
  const isDerived = ({ derived, severity = 'medium', check, judge }: Fields): boolean =>
    derived === true && severity === 'medium' && !check && !judge;
  return value.every((item) => isJsonObject(item) && isDerived(item)) ? undefined : asListed(value);
}

function asListed(criteria: unknown): unknown {
  if (!Array.isArray(criteria) || !criteria.every(isJsonObject)) return criteria;
  return criteria.map(({ id, derived, severity = 'medium', ...rest }) => ({ ...rest, severity }));
}

/** Undefined unless it is a list in which each item has a key of its own. */
function byKey(list: unknown, key: string): Map<string, unknown> | undefined {
  if (!Array.isArray(list)) return undefined;
  const keys = list.map((item: unknown) => (isJsonObject(item) ? item[key] : item));
  if (!keys.every(isText) || new Set(keys).size < keys.length) return undefined;
  return new Map(keys.map((name, index) => [name, list[index]]));
}

/** A new criterion that stands where one is gone is that one in other words, and so keeps its key. */
function withRewordings(base: Map<string, unknown>, side: Map<string, unknown>): Map<string, unknown> {
  const before = [...base.keys()];
  return new Map(
    [...side].map(([key, item], index) => {
      const replaced = before[index] ?? key;
      return [base.has(key) || side.has(replaced) ? key : replaced, item];
    }),
  );
}

function isReordered(before: Map<string, unknown>, after: Map<string, unknown>): boolean {
  const shared = (one: typeof before, other: typeof before): string[] =>
    [...one.keys()].filter((key) => other.has(key));
  return !sameValue(shared(before, after), shared(after, before));
}
