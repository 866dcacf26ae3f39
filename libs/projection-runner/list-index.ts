import type Database from 'better-sqlite3';
import { LIMIT } from '#libs/sqlite/limit';
import type { Held } from './change-row.js';
import type { History, KeyChanges } from './history.js';
import { BY_CHANGE, type Cell, indexName, type Listing, listingTableName } from './listing.js';
import type { Connections } from './projection.js';
import { conditions, type Match, matchesNothing, type Slice, statementCache } from './statements.js';

interface Candidate {
  born: number;
  key: string;
}

export interface ListQuery<Column extends string> extends Slice {
  where?: Partial<Record<Column, Match>>;
}

/** A record's span is the least of these that is no shorter than the stretch from its birth to its last change. */
const SPANS = Array.from({ length: 14 }, (_, power) => 8 ** (power + 1));

function quoted(columns: string[]): string {
  return columns.map((column) => `"${column}"`).join();
}

function upsertSql(table: string, primary: string[], others: string[], changing: string[]): string {
  const columns = [...primary, 'key', ...others];
  const updates = changing.map((column) => `"${column}" = excluded."${column}", `);
  // Two keys born at one position break NOT NULL, which stops the view where it would otherwise lose one.
  return `INSERT INTO "${table}" (${quoted(columns)}) VALUES (${columns.map(() => '?').join()})
    ON CONFLICT (${quoted(primary)}) DO UPDATE SET ${updates.join('')} key = iif(key = excluded.key, key, NULL)`;
}

/**
 * One row for each record, with what its filters hold now and the position at which they last changed. Each member of
 * its sets has such a row too.
 */
export class ListIndex {
  private readonly upsert: Database.Statement<unknown[]>;
  private readonly sets: [membersOf: (record: never) => string[], upsert: Database.Statement<unknown[]>][];
  private readonly prepare: (sql: string) => Database.Statement<unknown[], Candidate>;

  constructor(
    private readonly listing: Listing,
    private readonly history: History,
    { writing, reading }: Connections,
  ) {
    const { columns, changing, growing } = listing;
    this.upsert = writing.prepare(
      upsertSql(listingTableName(listing), ['born'], [...BY_CHANGE, ...columns], [...BY_CHANGE, ...changing]),
    );
    this.sets = Object.entries(growing).map(([set, membersOf]) => [
      membersOf,
      writing.prepare(upsertSql(listingTableName(listing, set), [set, 'born'], columns, changing)),
    ]);
    this.prepare = statementCache(reading);
  }

  write(key: string, { before, values }: KeyChanges): void {
    /** `changed` is null for a new record, and undefined where the cells are as they were written. */
    const latest = new Map<number, { changed?: number | null; cells: Record<string, Cell>; record: unknown }>();
    if (before) latest.set(before.born, { cells: this.listing.cellsOf(before.record), record: before.record });
    for (const { born, from, record } of values) {
      if (record === undefined) continue;
      const [cells, earlier] = [this.listing.cellsOf(record), latest.get(born)];
      const differs = earlier && this.listing.changing.some((column) => cells[column] !== earlier.cells[column]);
      latest.set(born, { changed: !earlier ? null : differs ? from : earlier.changed, cells, record });
    }
    for (const [born, { changed, cells, record }] of latest) {
      const row = this.listing.columns.map((column) => cells[column] ?? null);
      const span = changed ? SPANS.find((each) => each >= changed - born) : null;
      if (changed !== undefined) this.upsert.run(born, key, span, changed, ...row);
      for (const [membersOf, upsert] of this.sets) {
        const written = changed === undefined ? membersOf(before?.record as never) : [];
        for (const member of membersOf(record as never))
          if (!written.includes(member)) upsert.run(member, born, key, ...row);
      }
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
    const { source, sql, values } = this.plan(filters);
    const select = this.prepare(
      `SELECT born, key FROM ${source} WHERE born > ? AND born < ?${sql} ORDER BY born ${descending ? 'DESC' : ''} ${LIMIT}`,
    );
    for (let range = [after, before]; ;) {
      const rows = select.all(...range, ...values, limit);
      yield* rows;
      const last = rows[limit - 1];
      if (!last) return;
      range = descending ? [after, last.born] : [last.born, before];
    }
  }

  /**
   * Every column of the chosen index gets a list of values. SQLite then seeks each combination, and leaves it as soon
   * as its rows fall outside the page, so no row is read that does not match.
   */
  private plan(filters: [string, Match][]): { source: string } & ReturnType<typeof conditions> {
    const { growing, indexes, options } = this.listing;
    const set = filters.find(([column]) => growing[column])?.[0];
    const given = new Map(filters.filter(([column]) => column === set || !growing[column]));
    const index = indexes.findLast(
      (columns) =>
        columns.some((column) => given.has(column)) && columns.every((column) => given.has(column) || options[column]),
    );
    for (const column of index ?? []) if (!given.has(column)) given.set(column, options[column]);
    const table = listingTableName(this.listing, set);
    return {
      source: `"${table}"${index ? ` INDEXED BY "${indexName(table, index)}"` : ''}`,
      ...conditions([...given]),
    };
  }

  /** A record that was born by the position changed within its span after it, so later history is never read. */
  private changedSince(
    fixed: [string, Match][],
    { after, before, descending }: Required<Slice>,
    position: number,
  ): Candidate[] {
    const { sql, values } = conditions(fixed);
    const table = listingTableName(this.listing);
    return this.prepare(
      `SELECT born, key FROM (VALUES (${SPANS.join('), (')})) AS spans
       CROSS JOIN "${table}" INDEXED BY "${indexName(table, BY_CHANGE)}"
       WHERE span = spans.column1 AND changed > ? AND changed <= ? + spans.column1 AND born > ? AND born < ?${sql}
       ORDER BY born ${descending ? 'DESC' : ''}`,
    ).all(position, position, after, before, ...values);
  }
}
