import { hash } from 'node:crypto';
import Database from 'better-sqlite3';
import type { Seal } from '#libs/domain/kernel/sealed';
import { decodeFrom, sealsOf } from '#libs/event-log/format';
import { scanLog } from '#libs/event-log/scan';
import { SqliteLog } from '#libs/event-log/sqlite-log';
import { checksumOf, type Mark } from '../platform/workspaces/journal-file.js';

export interface CheckedCopy {
  events: number;
  /** Those past the journal's mark, in which a changed byte could go unseen. */
  unconfirmed: number;
  /** The workspaces that it lists. */
  created: string[];
}

/**
 * Throws unless the file is sound, each piece has its seal or was erased, and the entries are those that the node wrote.
 * The mark may be ahead of the copy, and `source` then has the rest.
 */
export async function checkCopy(file: string, source: Database.Database, mark: Mark): Promise<CheckedCopy> {
  const db = new Database(file);
  try {
    const verdict = db.pragma('integrity_check(1)', { simple: true }) as string;
    if (verdict !== 'ok') throw new Error(verdict.replaceAll('\n', ' '));
    const { checksum, ...copy } = await readWhole(new SqliteLog(db), mark.length);
    const later = source
      .prepare<[number, number], string>(
        'SELECT entry FROM entries WHERE position >= ? AND position < ? ORDER BY position',
      )
      .pluck()
      .all(copy.events, mark.length);
    if (copy.events + later.length < mark.length)
      throw new Error(`It holds only ${copy.events} of the ${mark.length} events that the server has seen`);
    if (checksumOf(later, checksum) !== mark.checksum) throw new Error('An entry is not as the server wrote it');
    return { ...copy, unconfirmed: Math.max(0, copy.events - mark.length) };
  } finally {
    db.close();
  }
}

/** The checksum is of the first `marked` entries. */
async function readWhole(
  log: SqliteLog,
  marked: number,
): Promise<{ events: number; checksum: number; created: string[] }> {
  const [missing, erased] = [new Map<Seal, number>(), new Set<Seal>()];
  const created: string[] = [];
  let [events, checksum] = [0, 0];
  for await (const texts of scanLog(log, 0, await log.length())) {
    for (const stored of decodeFrom(events, texts)) {
      const { event } = stored;
      const pieces = await log.contents(sealsOf(stored));
      for (const seal of sealsOf(stored)) {
        const piece = pieces.get(seal);
        if (piece === undefined || hash('sha256', piece) !== seal) missing.set(seal, event.position);
      }
      if (event.type === 'ContentErased') for (const seal of event.data.seals) erased.add(seal);
      if (event.type === 'WorkspaceCreated') created.push(event.data.workspace);
    }
    checksum = checksumOf(texts.slice(0, Math.max(0, marked - events)), checksum);
    events += texts.length;
  }
  for (const [seal, position] of missing)
    if (!erased.has(seal)) throw new Error(`The content of position ${position} is changed or missing`);
  return { events, checksum, created };
}
