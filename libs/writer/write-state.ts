import { encodeKey, type Key, type State, type StateReader, type Table } from '#libs/domain/kernel/state';
import type { DisposableFile } from '#libs/event-log/disposable';
import type { Progress } from '#libs/event-log/format';
import { keysWithin } from './key-range.js';
import { RecordFile, StoredTable } from './stored-table.js';

/** Stands for what the file holds. Most changes are never undone, so it is not read until it would be overwritten. */
const AS_IN_FILE = Symbol('as in the file');
/** Stands for "no record" among changes, so that one look-up tells it from "not changed". */
const DELETED = Symbol('deleted');

/** A table with no more keys than this is scanned where it is, without writing its changes first. */
export const SCANNED_IN_MEMORY = 32;

/** One table: its file, and the changes above that. */
interface Layers {
  stored: StoredTable;
  changes: Map<string, unknown>;
  /** Of the group in flight. */
  firstChanges: Map<string, Undo>;
}

/** What a key held before a change. */
interface Undo {
  layers: Layers;
  key: string;
  before: unknown;
}

/**
 * The writer's key-value store. Changes gather in memory and reach the file in the transaction that `flush`
 * commits with a checkpoint. Those of the group in flight are also in a journal, which can undo them.
 */
export class WriteState implements State {
  private readonly records: RecordFile;
  private readonly tables = new Map<string, Layers>();
  private journal: Undo[] | undefined;

  /** A write threw. SQLite may then have rolled back changes that are no longer in memory. */
  private writeFailed = false;

  /** The state without the group in flight. Its scans may include that group, so they serve only as hints. */
  readonly committed: StateReader = {
    get: <K extends Key, Value>(table: Table<K, Value>, key: K): Value | undefined => {
      const [layers, encoded] = [this.layersOf(table), encodeKey(key)];
      const change = layers.firstChanges.get(encoded)?.before ?? layers.changes.get(encoded) ?? AS_IN_FILE;
      return recordOf(layers, encoded, change) as Value | undefined;
    },
    scan: (table, prefix, limit, after) => this.scan(table, prefix, limit, after),
  };

  constructor(private readonly file: DisposableFile) {
    this.records = new RecordFile(file);
  }

  /** It must be closed and opened again. */
  get failed(): boolean {
    return this.writeFailed || this.file.damaged;
  }

  get hasGroupInFlight(): boolean {
    return this.journal !== undefined;
  }

  get<K extends Key, Value>(table: Table<K, Value>, key: K): Value | undefined {
    const layers = this.layersOf(table);
    const encoded = encodeKey(key);
    return recordOf(layers, encoded, layers.changes.get(encoded) ?? AS_IN_FILE) as Value | undefined;
  }

  put<K extends Key, Value>(table: Table<K, Value>, key: K, record: Value): void {
    this.change(this.layersOf(table), encodeKey(key), record ?? DELETED);
  }

  delete<K extends Key>(table: Table<K>, key: K): void {
    this.change(this.layersOf(table), encodeKey(key), DELETED);
  }

  scan<K extends Key, Value>(table: Table<K, Value>, prefix: Key, limit: number, after?: Key): Value[] {
    const layers = this.layersOf(table);
    const { stored, changes } = layers;
    const range = { prefix: encodeKey(prefix), after: after && encodeKey(after), limit };
    const inFile = stored.fewKeys();
    if (!inFile || inFile.size + changes.size > SCANNED_IN_MEMORY) {
      this.spill(layers);
      return stored.scan(range) as Value[];
    }
    const keys = new Set(inFile);
    for (const [key, record] of changes) {
      if (record === DELETED) keys.delete(key);
      else keys.add(key);
    }
    return keysWithin(keys, range).map((key) => (changes.get(key) ?? stored.get(key)) as Value);
  }

  beginGroup(): void {
    this.journal = [];
  }

  /** Keeps what has not been undone. */
  endGroup(): void {
    this.journal = undefined;
    for (const { firstChanges } of this.tables.values()) if (firstChanges.size > 0) firstChanges.clear();
  }

  mark(): number {
    return this.journal?.length ?? 0;
  }

  undoTo(mark: number): void {
    for (const undo of this.journal?.splice(mark).reverse() ?? []) {
      const { layers, key, before } = undo;
      if (before === AS_IN_FILE) layers.changes.delete(key);
      else layers.changes.set(key, before);
      if (layers.firstChanges.get(key) === undo) layers.firstChanges.delete(key);
    }
  }

  /** Writes at most so many changes, and says whether that was all. Only between groups. */
  spillSome(most: number): boolean {
    for (const layers of this.tables.values()) {
      const { size } = layers.changes;
      this.spill(layers, most);
      if ((most -= size) < 0) return false;
    }
    return true;
  }

  /** Only between groups. */
  flush(progress: Progress): void {
    for (const layers of this.tables.values()) this.spill(layers);
    this.records.use(() => this.file.saveProgress(progress));
    this.file.db.exec('COMMIT');
  }

  close(): void {
    this.file.close();
  }

  private layersOf(table: Table): Layers {
    const { name } = table;
    let layers = this.tables.get(name);
    if (!layers) {
      layers = { stored: new StoredTable(table, this.records), changes: new Map(), firstChanges: new Map() };
      this.tables.set(name, layers);
    }
    return layers;
  }

  private change(layers: Layers, key: string, record: unknown): void {
    const { stored, changes, firstChanges } = layers;
    if (this.journal) {
      const isFirst = !firstChanges.has(key);
      // `spill` reads the file for a first change before overwriting it. A later one must read it now.
      const before = changes.get(key) ?? (isFirst ? AS_IN_FILE : (stored.get(key) ?? DELETED));
      const undo = { layers, key, before };
      this.journal.push(undo);
      if (isFirst) firstChanges.set(key, undo);
    }
    if (record === DELETED && !stored.mayHold(key)) changes.delete(key);
    else changes.set(key, record);
  }

  /** Writes a table's changes into the open transaction, where SQLite can order them. */
  private spill({ stored, changes, firstChanges }: Layers, most = Infinity): void {
    if (this.failed) throw new Error('An earlier write to the write state failed');
    if (changes.size === 0) return;
    this.writeFailed = true;
    const written: [string, unknown][] = [];
    for (const [key, record] of changes) {
      if (written.length === most) break;
      const first = firstChanges.get(key);
      if (first?.before === AS_IN_FILE) first.before = stored.get(key) ?? DELETED;
      written.push([key, record === DELETED ? undefined : record]);
      changes.delete(key);
    }
    stored.write(written);
    this.writeFailed = false;
  }
}

function recordOf({ stored }: Layers, key: string, change: unknown): unknown {
  return change === AS_IN_FILE ? stored.get(key) : change === DELETED ? undefined : change;
}
