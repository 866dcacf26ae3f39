import type Database from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { encodeKey, type Key, type State, type StateReader, type Table } from '#libs/domain/state';
import type { Progress } from '#libs/event-log/format';
import type { DisposableFile } from '#libs/sqlite/disposable';

const CACHE_BYTES = 8 * 1024 * 1024;
const CACHE_ENTRY_OVERHEAD = 150;

/** Stands for what the file holds. Most changes are never undone, so it is not read until it would be overwritten. */
const AS_IN_FILE = Symbol('as in the file');

/** What a key held before a change. Undefined is "no record", here and below. */
interface Undo {
  table: string;
  key: string;
  before: unknown;
}

/**
 * The writer's key-value store. Changes gather in memory and reach the file in the transaction that `flush`
 * commits with a checkpoint. Those of the group in flight are also in a journal, which can undo them.
 */
export class WriteState implements State {
  private readonly dirty = new Map<string, Map<string, unknown>>();
  private readonly clean = new LRUCache<string, { record: unknown }>({ maxSize: CACHE_BYTES });
  private journal: Undo[] | undefined;
  private readonly firstChanges = new Map<string, Undo>();
  private readonly select: Database.Statement<[string], string>;
  private readonly selectRange: Database.Statement<[string, string, number], string>;
  private readonly upsert: Database.Statement<[string, string]>;
  private readonly remove: Database.Statement<[string]>;

  /** A write threw. SQLite may then have rolled back changes that are no longer in memory. */
  private writeFailed = false;

  /** The state without the group in flight. Its scans may include that group, so they serve only as hints. */
  readonly committed: StateReader;

  constructor(private readonly file: DisposableFile) {
    const { db } = file;
    db.exec('CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID');
    this.select = db.prepare<[string], string>('SELECT record FROM records WHERE key = ?').pluck();
    this.selectRange = db
      .prepare<[string, string, number], string>(
        'SELECT record FROM records WHERE key >= ? AND key < ? ORDER BY key LIMIT ?',
      )
      .pluck();
    this.upsert = db.prepare('INSERT OR REPLACE INTO records VALUES (?, ?)');
    this.remove = db.prepare('DELETE FROM records WHERE key = ?');
    this.committed = {
      get: <K extends Key, Value>(table: Table<K, Value>, key: K): Value | undefined => {
        const stored = storedKey(table, key);
        const first = this.firstChanges.get(stored);
        if (!first) return this.read(table.name, stored) as Value | undefined;
        return (first.before === AS_IN_FILE ? this.readFile(stored) : first.before) as Value | undefined;
      },
      scan: this.scan.bind(this),
    };
  }

  /** It must be closed and opened again. */
  get failed(): boolean {
    return this.writeFailed || this.file.damaged;
  }

  get hasGroupInFlight(): boolean {
    return this.journal !== undefined;
  }

  get<K extends Key, Value>(table: Table<K, Value>, key: K): Value | undefined {
    return this.read(table.name, storedKey(table, key)) as Value | undefined;
  }

  put<K extends Key, Value>(table: Table<K, Value>, key: K, record: Value): void {
    this.change(table.name, storedKey(table, key), record);
  }

  delete<K extends Key>(table: Table<K>, key: K): void {
    this.change(table.name, storedKey(table, key), undefined);
  }

  scan<K extends Key, Value>(table: Table<K, Value>, prefix: Key, limit: number, after?: Key): Value[] {
    this.spill(table.name);
    // Every key part ends with a space, and "!" is the character after it.
    const past = (key: Key): string => `${storedKey(table, key).slice(0, -1)}!`;
    const rows = this.file.use(() =>
      this.selectRange.all(after ? past(after) : storedKey(table, prefix), past(prefix), limit),
    );
    return rows.map((row) => JSON.parse(row) as Value);
  }

  beginGroup(): void {
    this.journal = [];
  }

  /** Keeps what has not been undone. */
  endGroup(): void {
    this.journal = undefined;
    this.firstChanges.clear();
  }

  mark(): number {
    return this.journal?.length ?? 0;
  }

  undoTo(mark: number): void {
    for (const undo of this.journal?.splice(mark).reverse() ?? []) {
      const { table, key, before } = undo;
      if (before === AS_IN_FILE) this.dirtyIn(table).delete(key);
      else this.dirtyIn(table).set(key, before);
      if (this.firstChanges.get(key) === undo) this.firstChanges.delete(key);
    }
  }

  /** Only between groups. */
  flush(progress: Progress): void {
    for (const table of this.dirty.keys()) this.spill(table);
    this.begin();
    this.file.saveProgress(progress);
    this.file.db.exec('COMMIT');
  }

  close(): void {
    this.file.close();
  }

  private read(table: string, key: string): unknown {
    const changes = this.dirty.get(table);
    const changed = changes?.get(key);
    return changed !== undefined || changes?.has(key) ? changed : this.readFile(key);
  }

  private readFile(key: string): unknown {
    const cached = this.clean.get(key);
    if (cached) return cached.record;
    const text = this.file.use(() => this.select.get(key));
    // That there is no record is kept too: most agents have no pause, guard or trigger, and every run asks.
    const record: unknown = text === undefined ? undefined : JSON.parse(text);
    this.clean.set(key, { record }, { size: key.length + (text?.length ?? 0) + CACHE_ENTRY_OVERHEAD });
    return record;
  }

  private change(table: string, key: string, record: unknown): void {
    const changes = this.dirtyIn(table);
    if (this.journal) {
      const isFirst = !this.firstChanges.has(key);
      const undo = { table, key, before: isFirst && !changes.has(key) ? AS_IN_FILE : this.read(table, key) };
      this.journal.push(undo);
      if (isFirst) this.firstChanges.set(key, undo);
    }
    changes.set(key, record);
  }

  private dirtyIn(table: string): Map<string, unknown> {
    let changes = this.dirty.get(table);
    if (!changes) this.dirty.set(table, (changes = new Map<string, unknown>()));
    return changes;
  }

  /** Writes a table's changes into the open transaction, where SQLite can order them. */
  private spill(table: string): void {
    const changes = this.dirty.get(table);
    if (this.failed) throw new Error('An earlier write to the write state failed');
    if (!changes?.size) return;
    this.writeFailed = true;
    this.begin();
    for (const [key, record] of changes) {
      const first = this.firstChanges.get(key);
      if (first?.before === AS_IN_FILE) first.before = this.readFile(key);
      this.clean.delete(key);
      this.file.use(() => (record === undefined ? this.remove.run(key) : this.upsert.run(key, JSON.stringify(record))));
    }
    changes.clear();
    this.writeFailed = false;
  }

  private begin(): void {
    if (!this.file.db.inTransaction) this.file.db.exec('BEGIN');
  }
}

function storedKey(table: Table, key: Key): string {
  return `${table.name} ${encodeKey(key)}`;
}
