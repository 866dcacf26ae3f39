import type Database from 'better-sqlite3';
import type { Seal } from '#libs/domain/kernel/sealed';
import type { Content } from './event-log.js';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS content (id INTEGER PRIMARY KEY, seal BLOB NOT NULL, piece NOT NULL);
  CREATE TABLE IF NOT EXISTS seals (prefix BLOB, id INTEGER, PRIMARY KEY (prefix, id)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS seals_through (one INTEGER PRIMARY KEY, id INTEGER NOT NULL);`;

/** Seals are random, so indexing each as it comes would write one more page for every piece. */
export const INDEXED_AT_ONCE = 4096;
/** They are indexed in their order over several appends, so that no request waits for all of those pages. */
const [LEAST_INDEXED, INDEXED_FOR_EACH_NEW] = [128, 2];
const PREFIX_BYTES = 6;
const SELECT_UNINDEXED =
  'SELECT lower(hex(seal)), id FROM content WHERE id > coalesce((SELECT id FROM seals_through), 0)';
/** A crash may have come after some of them were indexed. */
const INDEX = `INSERT OR IGNORE INTO seals VALUES (substr(unhex(?), 1, ${PREFIX_BYTES}), ?)`;

/** So at most about a quarter of the table is zeros, where pieces are erased in no order. */
const MOVED_FOR_EACH_ERASED = 3;
/** A deletion shuffles three pages of 4 KiB. A long row keeps only its start in its page. */
const [MARGIN_BYTES, SURELY_IN_PAGE] = [16 * 1024, 400];
const SELECT_OLDEST = `
  SELECT id, lower(hex(seal)) AS seal, typeof(piece) = 'text' AS isText, octet_length(piece) AS bytes
  FROM content WHERE id <= ? ORDER BY id LIMIT 5000`;

interface OldRow {
  id: number;
  seal: Seal;
  isText: number;
  bytes: number;
}

/** A log's pieces, oldest first. */
export class SqliteContent {
  /** The ids of the newest, which `seals` does not have yet. Read when first needed. */
  private unindexed: Map<Seal, number> | undefined;
  /** Those of them that are being indexed, in order, and the last id among them. */
  private sweep: { left: Seal[]; through: number } | undefined;
  private readonly index: Database.Statement<[Seal, number]>;
  private readonly selectIndexed: Database.Statement<[Seal, Seal], number>;
  private readonly selectPiece: Database.Statement<[number], string>;
  private readonly insert: Database.Statement<[Seal, string]>;

  constructor(private readonly db: Database.Database) {
    db.exec(SCHEMA);
    this.selectIndexed = db
      .prepare<[Seal, Seal], number>(
        `SELECT id FROM seals CROSS JOIN content USING (id)
         WHERE prefix = substr(unhex(?), 1, ${PREFIX_BYTES}) AND seal = unhex(?)`,
      )
      .pluck();
    this.selectPiece = db
      .prepare<[number], string>("SELECT piece FROM content WHERE id = ? AND typeof(piece) = 'text'")
      .pluck();
    this.index = db.prepare(INDEX);
    this.insert = db.prepare('INSERT INTO content (seal, piece) VALUES (unhex(?), ?)');
  }

  /** Undefined if it was erased or never there. */
  find(seal: Seal): string | undefined {
    const id = this.idOf(seal);
    return id === undefined ? undefined : this.selectPiece.get(id);
  }

  /** Call it in a transaction, and `forget` if that fails. */
  add(contents: Content[]): void {
    const newest = this.newest();
    for (const { seal, text, isNew } of contents) {
      if (isNew || this.idOf(seal) === undefined) newest.set(seal, Number(this.insert.run(seal, text).lastInsertRowid));
    }
    if (newest.size >= INDEXED_AT_ONCE) this.sweep ??= { left: [...newest.keys()].sort(), through: this.lastId() };
    if (!this.sweep) return;
    const { left, through } = this.sweep;
    for (const seal of left.splice(0, Math.max(LEAST_INDEXED, INDEXED_FOR_EACH_NEW * contents.length))) {
      this.index.run(seal, newest.get(seal)!);
      newest.delete(seal);
    }
    if (left.length > 0) return;
    this.db.prepare('REPLACE INTO seals_through VALUES (1, ?)').run(through);
    this.sweep = undefined;
  }

  forget(): void {
    this.unindexed = this.sweep = undefined;
  }

  /** Overwrites in place. Deleting would shuffle neighbouring rows between pages, and leave copies of them behind. */
  erase(seals: readonly Seal[]): void {
    const overwrite = this.db.prepare<[number | null], { id: number; bytes: number }>(
      `UPDATE content SET piece = zeroblob(octet_length(piece)) WHERE id = ? AND typeof(piece) = 'text'
       RETURNING id, octet_length(piece) AS bytes`,
    );
    try {
      this.db.transaction(() => {
        const erased = seals.flatMap((seal) => overwrite.get(this.idOf(seal) ?? null) ?? []);
        const bytes = erased.reduce((sum, row) => sum + row.bytes, 0);
        this.reclaim(Math.max(0, ...erased.map(({ id }) => id)), MOVED_FOR_EACH_ERASED * bytes);
      })();
    } catch (error) {
      this.forget();
      throw error;
    }
  }

  /**
   * Frees the oldest rows, up to an id, for new pieces. A piece that stays is copied to the end and overwritten first,
   * and a margin of zeros is left before the rest, so the pages that a deletion shuffles hold no text.
   */
  private reclaim(through: number, bytesToMove: number): void {
    const { db } = this;
    const oldest = db.prepare<[number], OldRow>(SELECT_OLDEST).all(through);
    let left = bytesToMove;
    const end = oldest.findIndex(({ isText, bytes }) => isText && (left -= bytes) + bytes <= 0);
    const passed = end < 0 ? oldest : oldest.slice(0, end);
    let margin = 0;
    const lastFreed = passed.findLast(({ bytes }) => (margin += Math.min(bytes, SURELY_IN_PAGE) + 32) > MARGIN_BYTES);
    if (!lastFreed) return;

    const unindex = db.prepare(`DELETE FROM seals WHERE prefix = substr(unhex(?), 1, ${PREFIX_BYTES}) AND id = ?`);
    const copy = db.prepare('INSERT INTO content (seal, piece) SELECT seal, piece FROM content WHERE id = ?');
    const blank = db.prepare(
      'UPDATE content SET seal = zeroblob(32), piece = zeroblob(octet_length(piece)) WHERE id = ?',
    );
    for (const { id, seal, isText } of passed) {
      if (isText || id <= lastFreed.id) unindex.run(seal, id);
      if (!isText) continue;
      copy.run(id);
      blank.run(id);
    }
    db.prepare('DELETE FROM content WHERE id <= ?').run(lastFreed.id);
    this.forget();
  }

  private lastId(): number {
    return this.db.prepare<[], number>('SELECT max(id) FROM content').pluck().get()!;
  }

  private idOf(seal: Seal): number | undefined {
    return this.newest().get(seal) ?? this.selectIndexed.get(seal, seal);
  }

  private newest(): Map<Seal, number> {
    return (this.unindexed ??= new Map(this.db.prepare<[], [Seal, number]>(SELECT_UNINDEXED).raw().all()));
  }
}
