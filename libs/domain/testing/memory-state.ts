import { encodeKey, type Key, type State, type Table } from '../kernel/state.js';

export class MemoryState implements State {
  private readonly tables = new Map<string, Map<string, unknown>>();

  get<K extends Key, Value>(table: Table<K, Value>, key: K) {
    return this.rowsOf(table).get(encodeKey(key));
  }

  put<K extends Key, Value>(table: Table<K, Value>, key: K, value: Value) {
    this.rowsOf(table).set(encodeKey(key), value);
  }

  delete<K extends Key>(table: Table<K>, key: K) {
    this.rowsOf(table).delete(encodeKey(key));
  }

  scan<K extends Key, Value>(table: Table<K, Value>, prefix: Key, limit: number, after?: Key) {
    const isUnder = (key: string, parts: Key) => parts.length === 0 || `${key} `.startsWith(`${encodeKey(parts)} `);
    // As in the write state, `after` may be a prefix, and all that is under it is then passed over.
    return [...this.rowsOf(table)]
      .filter(([key]) => isUnder(key, prefix) && (!after || (key > encodeKey(after) && !isUnder(key, after))))
      .sort(([left], [right]) => (left < right ? -1 : 1))
      .slice(0, limit)
      .map(([, value]) => value);
  }

  private rowsOf<Value>({ name }: Table<Key, Value>) {
    if (!this.tables.has(name)) this.tables.set(name, new Map());
    return this.tables.get(name) as Map<string, Value>;
  }
}
