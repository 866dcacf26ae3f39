import { extended } from './extended.js';

export type Key = readonly (string | number)[];

/** Records of one kind. Text in a key is not empty and holds no space, numbers are whole and not negative, and no record is null. */
export interface Table<K extends Key = Key, Value = unknown> {
  readonly name: string;
  /** Its keys may come in no order, as the ids of reported runs do. It cannot be scanned. */
  readonly randomKeys?: true;
  /** Never set: it carries the types. */
  readonly shape?: [K, Value];
}

export function table<K extends Key, Value>(name: string, options?: Pick<Table, 'randomKeys'>): Table<K, Value> {
  return { name, ...options };
}

/** Text that sorts as the key does: a number is led by a letter for its count of digits. */
export function encodeKey(key: Key): string {
  let text: string | undefined;
  for (const part of key) {
    const encoded = typeof part === 'string' ? part : String.fromCharCode(96 + String(part).length) + String(part);
    text = text === undefined ? encoded : `${text} ${encoded}`;
  }
  return text ?? '';
}

/** Records are shared, not copied: never change one in place. */
export interface RecordReader {
  get<K extends Key, Value>(table: Table<K, Value>, key: NoInfer<K>): Value | undefined;
}

/** What both the write state and a view offer to a fold. */
export interface Records extends RecordReader {
  /** A view has no timers. */
  readonly isView?: true;
  put<K extends Key, Value>(table: Table<K, Value>, key: NoInfer<K>, value: NoInfer<Value>): void;
  delete<K extends Key>(table: Table<K>, key: NoInfer<K>): void;
}

/** The write state, which can also be read in the order of its keys. */
export interface StateReader extends RecordReader {
  scan<K extends Key, Value>(table: Table<K, Value>, prefix: Key, limit: number, after?: Key): Value[];
}

export type State = Records & StateReader;

/** A record that an earlier event must have made. Its absence is a fault in Revline, not in the request. */
export function recorded<K extends Key, Value>(state: RecordReader, table: Table<K, Value>, key: NoInfer<K>): Value {
  const record = state.get(table, key);
  if (record === undefined) throw new Error(`The log refers to ${table.name} ${key.join('/')}, which it never made`);
  return record;
}

export function update<K extends Key, Value extends object>(
  state: Records,
  table: Table<K, Value>,
  key: NoInfer<K>,
  changes: Partial<NoInfer<Value>>,
): void {
  state.put(table, key, extended(recorded(state, table, key), changes) as Value);
}

export function addTo<K extends Key>(state: Records, counts: Table<K, number>, key: NoInfer<K>, change: number): void {
  state.put(counts, key, (state.get(counts, key) ?? 0) + change);
}

/** Every record under a prefix, fetched in growing steps so that stopping early is cheap. */
export function* scanAll<K extends Key, Value>(
  state: StateReader,
  table: Table<K, Value>,
  prefix: Key,
  keyOf: (record: Value) => Key,
): Generator<Value, void> {
  let after: Key | undefined;
  for (let limit = 1; ; limit = Math.min(limit * 8, 1000)) {
    const records = state.scan(table, prefix, limit, after);
    yield* records;
    const last = records[limit - 1];
    if (last === undefined) return;
    after = keyOf(last);
  }
}
