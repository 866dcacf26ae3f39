import Database from 'better-sqlite3';
import { sqliteCode } from './errors.js';

/**
 * Takes the operating system's lock on a file, which a crash releases. Returns a way to release it, or undefined
 * if another process holds it.
 */
export function tryLock(file: string): (() => void) | undefined {
  const db = new Database(file, { timeout: 0 });
  try {
    db.pragma('journal_mode = MEMORY');
    db.exec('BEGIN EXCLUSIVE');
    return () => db.close();
  } catch (error) {
    db.close();
    if (sqliteCode(error) === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}
