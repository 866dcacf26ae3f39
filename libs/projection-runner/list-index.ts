import type Database from 'better-sqlite3';
import { LIMIT } from '#libs/sqlite/limit';
import type { Held } from './change-row.js';
import type { History, KeyChanges } from './history.js';
import { type Cell, type Listing, listingTableName } from './listing.js';
import type { Connections } from './projection.js';
import { conditions, type Match, matchesNothing, type Slice, statementCache } from './statements.js';

interface Candidate {
  born: number;
  key: string;
}

export interface ListQuery<Column extends string> extends Slice {
  where?: Partial<Record<Column, Match>>;
}

/** One row for each record, with what its filters hold now and the position at which they last changed. */
export class ListIndex {
  private readonly name: string;
  private readonly upsert: Database.Statement<unknown[]>;
  private readonly sets: [membersOf: (record: never) => string[], insert: Database.Statement<unknown[]>][];
  private readonly prepare: (sql: string) => Database.Statement<unknown[], Candidate>;

  constructor(
    private readonly listing: Listing,
    private readonly history: History,
    { writing, reading }: Connections,
  ) {
    this.name = listingTableName(listing);
    const columns = ['born', 'key', 'changed', ...listing.columns].map((column) => `"${column}"`);
    const updates = ['changed', ...listing.changing].map((column) => `"${column}" = excluded."${column}"`);
    // Two keys born at one position break NOT NULL, which stops the view where it would otherwise lose one.
    this.upsert = writing.prepare(
      `INSERT INTO "${this.name}" (${columns.join()}) VALUES (${columns.map(() => '?').join()})
       ON CONFLICT (born) DO UPDATE SET ${updates.join()}, key = iif(key = excluded.key, key, NULL)`,
    );
    this.sets = Object.entries(listing.growing).map(([column, membersOf]) => [
      membersOf,
      writing.prepare(`INSERT OR IGNORE INTO "${this.name}_${column}" ("${column}", born) VALUES (?, ?)`),
    ]);
    this.prepare = statementCache(reading);
  }

  write(key: string, { before, values }: KeyChanges): void {
    const pending = new Map<number, { changed: number | null; cells: Record<string, Cell> }>();
    let previous = before && { born: before.born, cells: this.listing.cellsOf(before.record) };
    for (const { born, from, record } of values) {
      if (record === undefined) continue;
      const cells = this.listing.cellsOf(record);
      const earlier = previous?.born === born ? previous.cells : undefined;
      if (!earlier) pending.set(born, { changed: null, cells });
      else if (this.listing.changing.some((column) => cells[column] !== earlier[column]))
        pending.set(born, { changed: from, cells });
      previous = { born, cells };
      for (const [membersOf, insert] of this.sets)
        for (const each of membersOf(record as never)) insert.run(each, born);
    }
    for (const [born, { changed, cells }] of pending) {
      this.upsert.run(born, key, changed, ...this.listing.columns.map((column) => cells[column] ?? null));
    }
  }

  list(
    { where = {}, after = -1, before = Infinity, descending = false, limit }: ListQuery<string>,
    position: number,
  ): Held[] {
    if (matchesNothing(where)) return [];
    const filters = Object.entries(where).filter(([, match]) => match !== undefined);
    const matches = (record: unknown): boolean => {
      const cells = this.listing.cellsOf(record);
      return filters.every(([column, match]) =>
        (this.listing.growing[column]?.(record as never) ?? [cells[column]]).some((cell) =>
          [match].flat().includes(cell),
        ),
      );
    };
    const slice = { after, before: Math.min(before, position + 1), descending, limit };
    const found: Held[] = [];
    for (const { born, key } of this.candidates(filters, slice, position)) {
      const held = this.history.at(key, position);
      if (held?.born === born && matches(held.record) && found.push(held) === limit) break;
    }
    return found;
  }

  /** What matched at a position either matches now, or has changed since. */
  private *candidates(
    filters: [string, Match][],
    slice: Required<Slice>,
    position: number,
  ): Generator<Candidate, void> {
    const lasting = filters.filter(([column]) => !this.listing.changing.includes(column));
    const fixed = lasting.filter(([column]) => !this.listing.growing[column]);
    const changed = lasting.length === filters.length ? [] : this.changedSince(fixed, slice, position);
    const direction = slice.descending ? -1 : 1;
    let next = 0;
    for (const current of this.matchingNow(filters, slice)) {
      for (let other = changed[next]; other && (other.born - current.born) * direction <= 0; other = changed[++next]) {
        if (other.born !== current.born) yield other;
      }
      yield current;
    }
    yield* changed.slice(next);
  }

  private *matchingNow(
    filters: [string, Match][],
    { after, before, descending, limit }: Required<Slice>,
  ): Generator<Candidate, void> {
    const { sql, values } = conditions(filters);
    const joins = filters
      .filter(([column]) => this.listing.growing[column])
      .map(([column]) => ` JOIN "${this.name}_${column}" USING (born)`);
    const select = this.prepare(
      `SELECT born, key FROM "${this.name}"${joins.join('')} WHERE born > ? AND born < ?${sql} ORDER BY born ${descending ? 'DESC' : ''} ${LIMIT}`,
    );
    for (let range = [after, before]; ;) {
      const rows = select.all(...range, ...values, limit);
      yield* rows;
      const last = rows[limit - 1];
      if (!last) return;
      range = descending ? [after, last.born] : [last.born, before];
    }
  }

  private changedSince(
    fixed: [string, Match][],
    { after, before, descending }: Required<Slice>,
    position: number,
  ): Candidate[] {
    const { sql, values } = conditions(fixed);
    return this.prepare(
      `SELECT born, key FROM "${this.name}" INDEXED BY "${this.name}_by_changed"
       WHERE changed > ? AND born > ? AND born < ?${sql} ORDER BY born ${descending ? 'DESC' : ''}`,
    ).all(position, after, before, ...values);
  }
}
