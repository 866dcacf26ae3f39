import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import type { EventLog } from '#libs/event-log/event-log';
import { isOnLog, NO_PROGRESS, type Progress } from '#libs/event-log/format';

/**
 * Opens a file whose whole content follows from the log. One that is damaged, of another version, or made from
 * another log is deleted and opens empty.
 */
export async function openDisposable(file: string, version: number, log: EventLog): Promise<DisposableFile> {
  mkdirSync(dirname(file), { recursive: true });
  const db = new Database(file);
  try {
    const found = new DisposableFile(db, version);
    if (found.version === version && (await isOnLog(log, found.progress))) return found;
  } catch (error) {
    if (!isDamage(error)) {
      db.close();
      throw error;
    }
  }
  db.close();
  for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
  return new DisposableFile(new Database(file), version);
}

function isDamage(error: unknown): boolean {
  return error instanceof Database.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code);
}

export class DisposableFile {
  readonly version: number;
  /** As the file held it when it was opened. */
  readonly progress: Progress;
  private readonly updateProgress: Database.Statement<[number, string]>;

  constructor(
    readonly db: Database.Database,
    versionIfNew: number,
  ) {
    db.pragma('journal_mode = WAL');
    // Losing the last commits costs only a replay.
    db.pragma('synchronous = NORMAL');
    db.pragma('wal_autocheckpoint = 4000');
    db.pragma('cache_size = -4000');
    db.exec(
      'CREATE TABLE IF NOT EXISTS checkpoint (id INTEGER PRIMARY KEY, version INTEGER, length INTEGER, hash TEXT)',
    );
    db.prepare('INSERT OR IGNORE INTO checkpoint VALUES (0, ?, 0, ?)').run(versionIfNew, NO_PROGRESS.hash);
    const row = db.prepare('SELECT version, length, hash FROM checkpoint').get() as Progress & { version: number };
    this.version = row.version;
    this.progress = { length: row.length, hash: row.hash };
    this.updateProgress = db.prepare('UPDATE checkpoint SET length = ?, hash = ?');
  }

  /** Call it in the transaction that holds the rows. */
  saveProgress({ length, hash }: Progress): void {
    this.updateProgress.run(length, hash);
  }
}
