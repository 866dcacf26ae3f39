import type Database from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import type { Table } from '#libs/domain/kernel/state';
import { RowInserter } from '#libs/sqlite/rows';
import { decodeChanges, encodeChanges, type Held } from './change-row.js';
import type { Connections, Entity } from './projection.js';

const CACHE_BYTES = 1024 * 1024;
const CACHE_ENTRY_OVERHEAD = 150;
/** A read parses its whole row. */
const CHANGES_IN_A_ROW = 8;

/** A row holds some successive values of a key. Each value holds from its position until the next one's. */
export function historyEntity({ name }: Table): Entity {
  return {
    name,
    tableName: name,
    // With a rowid, rows are appended and only their index is scattered. Without, one of over 1 KB would also take a page.
    columns: {
      key: { type: 'text', primary: true },
      from: { type: 'integer', primary: true },
      changes: { type: 'text' },
    },
  };
}

type Row = [key: string, from: number, changes: string];

/** A key's values in the batch in hand, and the one that it had before. */
export interface KeyChanges {
  before: Held | undefined;
  values: Held[];
}

/** Every value that each key of one table has had. Rows are only ever added. */
export class History {
  private changes = new Map<string, KeyChanges>();
  private readonly latestValues = new LRUCache<string, Held>({ maxSize: CACHE_BYTES });
  private readonly writing: Database.Database;
  private readonly selectLast: Database.Statement<[string], string>;
  private readonly selectAt: Database.Statement<[{ key: string; position: number }], [string, number]>;
  private readonly inserter: RowInserter<Row>;

  constructor(
    { name }: Table,
    { writing, reading }: Connections,
    /** Only then is `born` kept true, which takes a look-up for every new key. */
    private readonly isListed: boolean,
  ) {
    this.writing = writing;
    this.selectLast = writing
      .prepare<[string], string>(`SELECT changes FROM "${name}" WHERE key = ? ORDER BY "from" DESC LIMIT 1`)
      .pluck();
    this.selectAt = reading
      .prepare<[{ key: string; position: number }], [string, number]>(
        `SELECT changes, EXISTS (SELECT 1 FROM "${name}" WHERE key = :key AND "from" > :position)
         FROM "${name}" WHERE key = :key AND "from" <= :position ORDER BY "from" DESC LIMIT 1`,
      )
      .raw();
    this.inserter = new RowInserter(writing, name, ['key', 'from', 'changes']);
  }

  /** For readers. */
  at(key: string, position: number): Held | undefined {
    const cached = this.latestValues.get(key);
    if (cached && cached.from <= position) return unlessDeleted(cached);
    const [text, hasLaterRow] = this.selectAt.get({ key, position }) ?? [];
    if (text === undefined) return undefined;
    const { held, isLast } = decodeChanges(text, position);
    // An open transaction may hold a later row, which the reading connection does not see.
    if (isLast && !hasLaterRow && !this.writing.inTransaction) this.remember(key, held, text);
    return unlessDeleted(held);
  }

  /** For folds: it sees the batch in hand. */
  latest(key: string): Held | undefined {
    return unlessDeleted(this.changes.get(key)?.values.at(-1) ?? this.written(key));
  }

  /** An undefined record deletes the key. */
  set(key: string, record: unknown, position: number): void {
    let changes = this.changes.get(key);
    const mustKnow = this.isListed || record === undefined;
    const current = unlessDeleted(
      changes?.values.at(-1) ?? (mustKnow ? this.written(key) : this.latestValues.get(key)),
    );
    if (!current && record === undefined) return;
    if (!changes) this.changes.set(key, (changes = { before: current, values: [] }));
    if (changes.values.at(-1)?.from === position) changes.values.pop();
    changes.values.push({ born: current?.born ?? position, from: position, record });
  }

  /** Writes the batch in hand, and returns what changed. */
  write(): Map<string, KeyChanges> {
    const written = this.changes;
    this.changes = new Map();
    const rows: Row[] = [];
    for (const [key, { before, values }] of written) {
      let text = '';
      for (let first = 0; first < values.length; first += CHANGES_IN_A_ROW) {
        text = encodeChanges(values.slice(first, first + CHANGES_IN_A_ROW));
        rows.push([key, values[first]!.from, text]);
      }
      // Most keys are runs, which are soon done with. One that has outlived a batch is likely to be wanted again.
      if (before) this.remember(key, values.at(-1)!, text);
      else this.latestValues.delete(key);
    }
    this.inserter.insert(rows);
    return written;
  }

  forget(): void {
    this.latestValues.clear();
  }

  private written(key: string): Held | undefined {
    const cached = this.latestValues.get(key);
    if (cached) return cached;
    const text = this.selectLast.get(key);
    return text === undefined ? undefined : this.remember(key, decodeChanges(text, Infinity).held, text);
  }

  private remember(key: string, held: Held, text: string): Held {
    this.latestValues.set(key, held, { size: text.length + CACHE_ENTRY_OVERHEAD });
    return held;
  }
}

function unlessDeleted(held: Held | undefined): Held | undefined {
  return held?.record === undefined ? undefined : held;
}
