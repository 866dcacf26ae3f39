import type Database from 'better-sqlite3';
import type { Seal } from '#libs/domain/kernel/sealed';
import type { Content } from './event-log.js';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS content (id INTEGER PRIMARY KEY, seal BLOB NOT NULL, piece NOT NULL);
  CREATE TABLE IF NOT EXISTS seals (prefix BLOB, id INTEGER, PRIMARY KEY (prefix, id)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS seals_through (one INTEGER PRIMARY KEY, id INTEGER NOT NULL);`;

/** Seals are random, so indexing each as it comes would write one more page for every piece. */
export const INDEXED_AT_ONCE = 2048;
const PREFIX_BYTES = 6;
const UNINDEXED = 'content WHERE id > coalesce((SELECT id FROM seals_through), 0)';
const SELECT_UNINDEXED = `SELECT lower(hex(seal)), id FROM ${UNINDEXED}`;
const INDEX = `
  INSERT INTO seals SELECT substr(seal, 1, ${PREFIX_BYTES}), id FROM ${UNINDEXED} ORDER BY 1;
  REPLACE INTO seals_through SELECT 1, max(id) FROM content;`;

/** A log's pieces, in the order in which they came. */
export class SqliteContent {
  /** The ids of the newest, which `seals` does not have yet. Read when first needed. */
  private unindexed: Map<Seal, number> | undefined;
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
    this.insert = db.prepare('INSERT INTO content (seal, piece) VALUES (unhex(?), ?)');
  }

  /** Undefined if it was erased or never there. */
  find(seal: Seal): string | undefined {
    const id = this.idOf(seal);
    return id === undefined ? undefined : this.selectPiece.get(id);
  }

  /** Call it in a transaction, and `forget` if that fails. A piece that was erased stays so. */
  add(contents: Content[]): void {
    const newest = this.newest();
    for (const { seal, text } of contents) {
      if (this.idOf(seal) === undefined) newest.set(seal, Number(this.insert.run(seal, text).lastInsertRowid));
    }
    if (newest.size < INDEXED_AT_ONCE) return;
    this.db.exec(INDEX);
    newest.clear();
  }

  forget(): void {
    this.unindexed = undefined;
  }

  /** Overwrites in place. Deleting would shuffle neighbouring rows between pages, and leave copies of them behind. */
  erase(seals: readonly Seal[]): void {
    const overwrite = this.db.prepare(
      "UPDATE content SET piece = zeroblob(octet_length(piece)) WHERE id = ? AND typeof(piece) = 'text'",
    );
    this.db.transaction(() => seals.forEach((seal) => overwrite.run(this.idOf(seal) ?? null)))();
  }

  private idOf(seal: Seal): number | undefined {
    return this.newest().get(seal) ?? this.selectIndexed.get(seal, seal);
  }

  private newest(): Map<Seal, number> {
    return (this.unindexed ??= new Map(this.db.prepare<[], [Seal, number]>(SELECT_UNINDEXED).raw().all()));
  }
}
