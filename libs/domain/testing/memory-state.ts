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
    const start = prefix.length > 0 ? `${encodeKey(prefix)} ` : '';
    return [...this.rowsOf(table)]
      .filter(([key]) => key.startsWith(start) && (!after || key > encodeKey(after)))
      .sort(([left], [right]) => (left < right ? -1 : 1))
      .slice(0, limit)
      .map(([, value]) => value);
  }

  private rowsOf<Value>({ name }: Table<Key, Value>) {
    if (!this.tables.has(name)) this.tables.set(name, new Map());
    return this.tables.get(name) as Map<string, Value>;
  }
}
