import type Database from 'better-sqlite3';
import type { Table } from '#libs/domain/kernel/state';
import type { DisposableFile } from '#libs/event-log/disposable';
import { LIMIT } from '#libs/sqlite/limit';
import { RowInserter } from '#libs/sqlite/rows';
import { boundsOf, type KeyRange, storedKey } from './key-range.js';

const CACHE_BYTES = 8 * 1024 * 1024;
const CACHE_ENTRY_OVERHEAD = 150;
/** Timers, leases and waiting work are mostly few, and most of their keys come and go without reaching the file. */
export const FEW_KEYS = 512;

/** The write state's file, in which all tables share one of SQLite's, and the bound on what they cache of it. */
export class RecordFile {
  readonly select: Database.Statement<[string], string>;
  readonly selectRange: Database.Statement<[string, string, number], string>;
  readonly selectKeys: Database.Statement<[string, string, number], string>;
  readonly upsert: RowInserter<[string, string]>;
  readonly remove: Database.Statement<[string]>;
  private readonly caching = new Set<StoredTable>();
  private cachedBytes = 0;

  constructor(private readonly file: DisposableFile) {
    const { db } = file;
    const range = (column: string): Database.Statement<[string, string, number], string> =>
      db
        .prepare<[string, string, number], string>(
          `SELECT ${column} FROM records WHERE key >= ? AND key < ? ORDER BY key ${LIMIT}`,
        )
        .pluck();
    db.exec('CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, record TEXT NOT NULL)');
    this.select = db.prepare<[string], string>('SELECT record FROM records WHERE key = ?').pluck();
    this.selectRange = range('record');
    this.selectKeys = range('key');
    this.upsert = new RowInserter(
      db,
      'records',
      ['key', 'record'],
      'ON CONFLICT DO UPDATE SET record = excluded.record',
    );
    this.remove = db.prepare('DELETE FROM records WHERE key = ?');
  }

  /** Reads also go in the transaction that the next flush commits, since taking a lock for each costs more than it does. */
  use<Result>(work: () => Result): Result {
    if (!this.file.db.inTransaction) this.file.db.exec('BEGIN');
    return this.file.use(work);
  }

  /** Starting afresh when full costs a few reads, where keeping an order of use would cost every one. */
  makeRoom(table: StoredTable, bytes: number): void {
    if ((this.cachedBytes += bytes) > CACHE_BYTES) {
      for (const each of this.caching) each.forget();
      this.cachedBytes = bytes;
    }
    this.caching.add(table);
  }
}

/** One table as the file holds it. Keys are encoded, and an undefined record is "no record". */
export class StoredTable {
  private readonly cached = new Map<string, { record: unknown }>();
  /** All its keys while they are few, which spares asking the file for those that it lacks. */
  private keys: Set<string> | 'many' | undefined;

  constructor(
    private readonly table: Table,
    private readonly records: RecordFile,
  ) {}

  get(key: string): unknown {
    const cached = this.cached.get(key);
    if (cached) return cached.record;
    if (!this.mayHold(key)) return undefined;
    const text = this.records.use(() => this.records.select.get(this.storedKey(key)));
    // That there is no record is kept too: most agents have no pause, guard or trigger, and every run asks.
    const record: unknown = text === undefined ? undefined : JSON.parse(text);
    this.cache(key, record, text);
    return record;
  }

  write(changes: [key: string, record: unknown][]): void {
    const { remove, upsert } = this.records;
    const rows: [string, string][] = [];
    for (const [key, record] of changes) {
      const text = record === undefined ? undefined : JSON.stringify(record);
      if (text === undefined) this.records.use(() => remove.run(this.storedKey(key)));
      else rows.push([this.storedKey(key), text]);
      if (this.cached.delete(key) && text !== undefined) this.cache(key, record, text);
      if (typeof this.keys !== 'object') continue;
      if (text === undefined) this.keys.delete(key);
      else if (this.keys.add(key).size > FEW_KEYS) this.keys = 'many';
    }
    this.records.use(() => upsert.insert(rows));
  }

  scan(range: KeyRange): unknown[] {
    if (this.table.randomKeys) throw new Error(`${this.table.name} is kept in no order`);
    const { selectRange } = this.records;
    const rows = this.records.use(() => selectRange.all(...boundsOf(this.table.name, range), range.limit));
    return rows.map((row) => JSON.parse(row) as unknown);
  }

  /** Undefined if they are many. */
  fewKeys(): ReadonlySet<string> | undefined {
    this.keys ??= this.readKeys();
    return this.keys === 'many' ? undefined : this.keys;
  }

  mayHold(key: string): boolean {
    return this.fewKeys()?.has(key) ?? true;
  }

  forget(): void {
    this.cached.clear();
    this.keys = undefined;
  }

  /** Each random key costs a page of the index, so all that tables keep under it stands together. */
  private storedKey(key: string): string {
    return this.table.randomKeys ? `# ${key} ${this.table.name}` : storedKey(this.table.name, key);
  }

  private readKeys(): Set<string> | 'many' {
    if (this.table.randomKeys) return 'many';
    const { selectKeys } = this.records;
    const keys = this.records.use(() =>
      selectKeys.all(...boundsOf(this.table.name, { prefix: '', after: undefined }), FEW_KEYS + 1),
    );
    return keys.length > FEW_KEYS ? 'many' : new Set(keys.map((key) => key.slice(this.table.name.length + 1, -1)));
  }

  private cache(key: string, record: unknown, text = ''): void {
    this.records.makeRoom(this, key.length + text.length + CACHE_ENTRY_OVERHEAD);
    this.cached.set(key, { record });
  }
}
