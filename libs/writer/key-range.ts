/** Which encoded keys a scan wants: those under `prefix` that come after all under `after`. */
export interface KeyRange {
  prefix: string;
  after: string | undefined;
  limit: number;
}

/** Every part ends with a space, so that a prefix matches only whole parts. */
export function storedKey(table: string, key: string): string {
  return key === '' ? `${table} ` : `${table} ${key} `;
}

/** As stored keys, [from, to). "!" is the character after the space. */
export function boundsOf(table: string, { prefix, after }: Omit<KeyRange, 'limit'>): [from: string, to: string] {
  const past = (key: string): string => (key === '' ? `${table}!` : `${table} ${key}!`);
  return [after === undefined ? storedKey(table, prefix) : past(after), past(prefix)];
}

/** SQLite orders text by its UTF-8, in which surrogate pairs come last. Strings compare them before U+E000. */
function sortable(text: string): string {
  return text.replace(/[\ud800-\uffff]/g, (unit) => (unit < '\ue000' ? '\uffff' : '\ufffe') + unit);
}

/** Those of some keys that SQLite would find in the range, in its order. */
export function keysWithin(keys: Iterable<string>, range: KeyRange): string[] {
  const [from, to] = boundsOf('', range).map(sortable) as [string, string];
  const found: { key: string; order: string }[] = [];
  for (const key of keys) {
    const order = sortable(storedKey('', key));
    if (order >= from && order < to) found.push({ key, order });
  }
  found.sort((left, right) => (left.order < right.order ? -1 : 1));
  return found.slice(0, range.limit).map(({ key }) => key);
}
