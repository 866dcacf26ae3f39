import type Database from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { EntitySchema } from 'typeorm';
import type { Table } from '#libs/domain/state';
import type { Connections } from './projection.js';

/** `to` of a row that still holds. */
const OPEN = Number.MAX_SAFE_INTEGER;
const CACHE_BYTES = 1024 * 1024;
const CACHE_ENTRY_OVERHEAD = 150;

/** A record, for the positions [from, to). `born` is where its key first appeared, which orders lists. */
export interface Held {
  born: number;
  from: number;
  to: number;
  record: unknown;
}

type Row = Omit<Held, 'record'> & { record: string };

export function historyEntity({ name }: Table): EntitySchema {
  const integer = { type: 'integer' } as const;
  return new EntitySchema<Row & { key: string }>({
    name,
    tableName: name,
    withoutRowid: true,
    columns: {
      key: { type: 'text', primary: true },
      from: { ...integer, primary: true },
      to: integer,
      born: integer,
      record: { type: 'text' },
    },
  });
}

/** A key's rows in the batch in hand. `before` is the row that was open when the batch began. */
export interface KeyChanges {
  before: Held | undefined;
  /** Where that row ends. */
  from: number;
  rows: Held[];
}

/** Every value that each key of one table has had. */
export class History {
  private changes = new Map<string, KeyChanges>();
  private readonly openRows = new LRUCache<string, Held>({ maxSize: CACHE_BYTES });
  private readonly selectToWrite: Database.Statement<[string, number], Row>;
  private readonly selectToRead: Database.Statement<[string, number], Row>;
  private readonly insert: Database.Statement<[string, number, number, number, string]>;
  private readonly end: Database.Statement<[number, string, number]>;

  constructor({ name }: Table, { writing, reading }: Connections) {
    const select = `SELECT born, "from", "to", record FROM "${name}" WHERE key = ? AND "from" <= ? ORDER BY "from" DESC LIMIT 1`;
    this.selectToWrite = writing.prepare(select);
    this.selectToRead = reading.prepare(select);
    this.insert = writing.prepare(`INSERT INTO "${name}" (key, "from", "to", born, record) VALUES (?, ?, ?, ?, ?)`);
    this.end = writing.prepare(`UPDATE "${name}" SET "to" = ? WHERE key = ? AND "from" = ?`);
  }

  /** For readers. */
  at(key: string, position: number): Held | undefined {
    const cached = this.openRows.get(key);
    return cached && cached.from <= position ? cached : this.load(this.selectToRead, key, position);
  }

  /** For folds: it sees the batch in hand. */
  latest(key: string): Held | undefined {
    const changes = this.changes.get(key);
    if (!changes) return this.openRows.get(key) ?? this.load(this.selectToWrite, key, OPEN - 1);
    const last = changes.rows.at(-1);
    return last?.to === OPEN ? last : undefined;
  }

  /** An undefined record deletes the key. */
  set(key: string, record: unknown, position: number): void {
    const current = this.latest(key);
    if (!current && record === undefined) return;
    const changes = this.changes.get(key) ?? { before: current, from: position, rows: [] };
    this.changes.set(key, changes);
    if (current?.from === position) changes.rows.pop();
    else if (current && current !== changes.before) current.to = position;
    if (record !== undefined) changes.rows.push({ born: current?.born ?? position, from: position, to: OPEN, record });
  }

  /** Writes each row of the batch once, however often its key changed, and returns what changed. */
  write(): Map<string, KeyChanges> {
    const written = this.changes;
    this.changes = new Map();
    for (const [key, { before, from, rows }] of written) {
      if (before) this.end.run(from, key, before.from);
      this.openRows.delete(key);
      for (const row of rows) {
        const text = JSON.stringify(row.record);
        this.insert.run(key, row.from, row.to, row.born, text);
        this.remember(key, row, text);
      }
    }
    return written;
  }

  private load(select: Database.Statement<[string, number], Row>, key: string, position: number): Held | undefined {
    const row = select.get(key, position);
    if (!row || row.to <= position) return undefined;
    const held = { ...row, record: JSON.parse(row.record) as unknown };
    this.remember(key, held, row.record);
    return held;
  }

  private remember(key: string, held: Held, text: string): void {
    if (held.to === OPEN) this.openRows.set(key, held, { size: text.length + CACHE_ENTRY_OVERHEAD });
  }
}
