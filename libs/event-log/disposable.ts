import { rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import Database from 'better-sqlite3';
import { privateFile, privateFolder } from '#libs/private-files/private-files';
import { isDamage, sqliteCode } from '#libs/sqlite/errors';
import type { EventLog } from './event-log.js';
import { isOnLog, NO_PROGRESS, type Progress } from './format.js';

/**
 * Opens a file whose whole content follows from the log. One that is damaged, of another version, made from
 * another log or under another name is deleted and opens empty.
 */
export async function openDisposable(file: string, version: number, log: EventLog): Promise<DisposableFile> {
  privateFolder(dirname(file));
  const db = new Database(privateFile(file));
  try {
    const found = new DisposableFile(db, version);
    if (found.fits && (await isOnLog(log, found.progress()))) return found;
  } catch (error) {
    const hasOtherTables = sqliteCode(error) === 'SQLITE_ERROR';
    if (!isDamage(error) && !hasOtherTables) {
      db.close();
      throw error;
    }
  }
  discard(db);
  return new DisposableFile(new Database(privateFile(file)), version);
}

function discard(db: Database.Database): void {
  db.close();
  for (const suffix of ['', '-wal', '-shm']) rmSync(db.name + suffix, { force: true });
}

export class DisposableFile {
  /** Damage deep in a file shows only in use, since looking for it would make every start as slow as the file is long. */
  damaged = false;
  /** It was made under this name, and by this version. */
  readonly fits: boolean;
  private readonly selectProgress: Database.Statement<[], Progress>;
  private readonly updateProgress: Database.Statement<[number, string]>;

  constructor(
    readonly db: Database.Database,
    version: number,
  ) {
    db.pragma('journal_mode = WAL');
    // Losing the last commits costs only a replay.
    db.pragma('synchronous = NORMAL');
    db.pragma('cache_size = -4000');
    db.exec(
      'CREATE TABLE IF NOT EXISTS checkpoint (id INTEGER PRIMARY KEY, name TEXT, version INTEGER, length INTEGER, hash TEXT)',
    );
    const name = basename(db.name);
    db.prepare('INSERT OR IGNORE INTO checkpoint VALUES (0, ?, ?, 0, ?)').run(name, version, NO_PROGRESS.hash);
    const row = db.prepare('SELECT name, version FROM checkpoint').get() as { name: string; version: number };
    this.fits = row.name === name && row.version === version;
    this.selectProgress = db.prepare('SELECT length, hash FROM checkpoint');
    this.updateProgress = db.prepare('UPDATE checkpoint SET length = ?, hash = ?');
  }

  progress(): Progress {
    return this.selectProgress.get()!;
  }

  /** Call it in the transaction that holds the rows. */
  saveProgress({ length, hash }: Progress): void {
    this.updateProgress.run(length, hash);
  }

  /** Notes any damage that the work meets. */
  use<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      this.damaged ||= isDamage(error);
      throw error;
    }
  }

  /** A damaged file is deleted, so that it is rebuilt when it is next opened. */
  close(): void {
    if (this.damaged && this.db.open) discard(this.db);
    else this.db.close();
  }
}
