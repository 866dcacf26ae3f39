import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { Seal } from '#libs/domain/kernel/sealed';
import { privateFile, privateFolder } from '#libs/private-files/private-files';
import { sqliteCode } from '#libs/sqlite/errors';
import { fileNameFor } from '#libs/sqlite/files';
import { LIMIT } from '#libs/sqlite/limit';
import { RowInserter } from '#libs/sqlite/rows';
import { type Content, type EntryText, type EventLog, outcomeOfLateAppend, type Store } from './event-log.js';
import { SqliteContent } from './sqlite-content.js';

const ERASED_AT_ONCE = 1000;
const READER_POLL_MILLISECONDS = 50;

export function sqliteStore(folder: string): Store {
  const fileOf = (workspace: string): string => join(folder, `${fileNameFor(workspace)}.sqlite`);
  privateFolder(folder);
  return { open: (workspace) => Promise.resolve(new SqliteLog(new Database(privateFile(fileOf(workspace))))) };
}

/* eslint-disable @typescript-eslint/require-await -- The driver is synchronous; `async` turns its throws into rejections. */

/** For one process, which the data folder's lock ensures. */
export class SqliteLog implements EventLog {
  private size: number;
  private readonly selectRange: Database.Statement<[number, number], string>;
  private readonly content: SqliteContent;
  private readonly insert: (at: number, entries: EntryText[], contents: Content[]) => void;
  /** Reads in one transaction share a lock, which costs more than a look-up. */
  private readonly together: <Result>(reads: () => Result) => Result;

  constructor(private readonly db: Database.Database) {
    db.pragma('journal_mode = WAL');
    // WAL's default, NORMAL, can lose the last commits when the power goes.
    db.pragma('synchronous = FULL');
    db.pragma('fullfsync = ON');
    db.pragma('secure_delete = ON');
    // A process that was killed may have left a commit that can be read, but was never synced.
    db.pragma('wal_checkpoint(PASSIVE)');
    db.exec('CREATE TABLE IF NOT EXISTS entries (position INTEGER PRIMARY KEY, entry TEXT NOT NULL)');
    this.content = new SqliteContent(db);
    this.size = db.prepare<[], number>('SELECT coalesce(max(position) + 1, 0) FROM entries').pluck().get() ?? 0;
    this.selectRange = db
      .prepare<[number, number], string>(`SELECT entry FROM entries WHERE position >= ? ORDER BY position ${LIMIT}`)
      .pluck();
    this.together = db.transaction((reads: () => unknown) => reads()) as typeof this.together;
    const inserter = new RowInserter<[number, EntryText]>(db, 'entries', ['position', 'entry']);
    this.insert = db.transaction((at: number, entries: EntryText[], contents: Content[]) => {
      this.content.add(contents);
      inserter.insert(entries.map((entry, index) => [at + index, entry]));
    });
  }

  async length(): Promise<number> {
    return this.size;
  }

  async read(from: number, limit: number): Promise<EntryText[]> {
    return this.selectRange.all(from, limit);
  }

  async pick(positions: number[]): Promise<EntryText[]> {
    return this.together(() => positions.flatMap((position) => this.selectRange.all(position, 1)));
  }

  async append(at: number, entries: EntryText[], contents: Content[]): Promise<'ok' | 'conflict' | 'unknown'> {
    if (at !== this.size) return outcomeOfLateAppend(this, at, entries);
    try {
      this.insert(at, entries, contents);
    } catch (error) {
      this.content.forget();
      // A commit whose sync failed is rolled back here, yet may be found whole on the disk after a crash.
      if (sqliteCode(error) === 'SQLITE_IOERR_FSYNC') return 'unknown';
      throw error;
    }
    this.size += entries.length;
    return 'ok';
  }

  withTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return work();
  }

  async contents(seals: readonly Seal[]): Promise<Map<Seal, string>> {
    const found = new Map<Seal, string>();
    this.together(() => {
      for (const seal of seals) {
        const text = this.content.find(seal);
        if (text !== undefined) found.set(seal, text);
      }
    });
    return found;
  }

  /** Waits for as long as another program reads the log, since the text stays in the write-ahead file until then. */
  async erase(seals: readonly Seal[]): Promise<void> {
    for (let next = 0; next < seals.length; next += ERASED_AT_ONCE) {
      if (next > 0) await nextTurn();
      this.content.erase(seals.slice(next, next + ERASED_AT_ONCE));
    }
    while (!this.tryToEmptyWal()) await sleep(READER_POLL_MILLISECONDS);
  }

  async close(): Promise<void> {
    this.db.close();
  }

  private tryToEmptyWal(): boolean {
    const timeout = this.db.pragma('busy_timeout', { simple: true }) as number;
    // SQLite's own wait for a reader would stop the whole process.
    this.db.pragma('busy_timeout = 0');
    try {
      return this.db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0;
    } finally {
      this.db.pragma(`busy_timeout = ${timeout}`);
    }
  }
}
