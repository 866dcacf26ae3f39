import type Database from 'better-sqlite3';
import { LIMIT } from '#libs/sqlite/limit';
import { RowInserter } from '#libs/sqlite/rows';
import type { Held } from './change-row.js';
import type { History, KeyChanges } from './history.js';
import { BY_CHANGE, type Cell, indexName, type Listing, listingTableName } from './listing.js';
import { type Filters, type Hints, ListPlanner } from './list-planner.js';
import type { Connections } from './projection.js';
import { conditions, type Match, matchesNothing, type Slice, statementCache } from './statements.js';

interface Candidate {
  born: number;
  key: string;
}

interface MemberRows {
  membersOf: (record: never) => string[];
  upsert: Database.Statement<unknown[]>;
  remove: Database.Statement<unknown[]>;
}

export interface ListQuery<Column extends string, Value = never> extends Slice, Hints<Column> {
  where?: Partial<Record<Column, Match>>;
  /** Leaves out the records whose filters have all stood since this position, without reading them. */
  changedAfter?: number;
  /** No index serves it, so the rest of the query must leave it few records to turn down. */
  accepts?: (record: Value) => boolean;
}

/** A record's span is the least of these that is no shorter than the stretch from its birth to its last change. */
const SPANS = Array.from({ length: 14 }, (_, power) => 8 ** (power + 1));

function quoted(columns: string[]): string {
  return columns.map((column) => `"${column}"`).join();
}

function upsertSql(table: string, primary: string[], others: string[], changing: string[]): string {
  const columns = [...primary, 'key', ...others];
  const updates = ['key', ...changing].map((column) => `"${column}" = excluded."${column}"`);
  return `INSERT INTO "${table}" (${quoted(columns)}) VALUES (${columns.map(() => '?').join()})
    ON CONFLICT (${quoted(primary)}) DO UPDATE SET ${updates.join()}`;
}

function lostMembers({ membersOf }: MemberRows, before: unknown, after: unknown): string[] {
  const had = membersOf(before as never);
  if (had.length === 0) return had;
  const kept = new Set(membersOf(after as never));
  return had.filter((member) => !kept.has(member));
}

/**
 * One row for each record, with what its filters hold now and the position at which they last changed. Each member of
 * its sets has such a row too.
 */
export class ListIndex {
  private readonly inserter: RowInserter<unknown[]>;
  private readonly update: Database.Statement<unknown[]>;
  private readonly sets: MemberRows[];
  private readonly planner: ListPlanner;
  private readonly prepare: (sql: string) => Database.Statement<unknown[], Candidate>;

  constructor(
    private readonly listing: Listing,
    private readonly history: History,
    { writing, reading }: Connections,
  ) {
    const { columns, changing, sets } = listing;
    const table = listingTableName(listing);
    // Two keys born at one position break the primary key, which stops the view where it would otherwise lose one.
    this.inserter = new RowInserter<unknown[]>(writing, table, ['born', 'key', ...BY_CHANGE, ...columns]);
    const assignments = [...BY_CHANGE, ...changing].map((column) => `"${column}" = ?`);
    this.update = writing.prepare(`UPDATE "${table}" SET ${assignments.join()} WHERE born = ?`);
    this.sets = Object.entries(sets).map(([set, membersOf]) => ({
      membersOf,
      upsert: writing.prepare(upsertSql(listingTableName(listing, set), [set, 'born'], columns, changing)),
      remove: writing.prepare(`DELETE FROM "${listingTableName(listing, set)}" WHERE "${set}" = ? AND born = ?`),
    }));
    this.prepare = statementCache(reading);
    this.planner = new ListPlanner(listing, this.prepare);
  }

  write(changes: Map<string, KeyChanges>): void {
    const newRows: unknown[][] = [];
    for (const [key, ofKey] of changes) this.writeKey(key, ofKey, newRows);
    this.inserter.insert(newRows);
  }

  private writeKey(key: string, { before, values }: KeyChanges, newRows: unknown[][]): void {
    /** `changed` is null for a new record, and undefined where the cells are as they were written. */
    const latest = new Map<number, { changed?: number | null; cells: Record<string, Cell>; record: unknown }>();
    if (before) latest.set(before.born, { cells: this.listing.cellsOf(before.record), record: before.record });
    for (const { born, from, record } of values) {
      if (record === undefined) continue;
      const [cells, earlier] = [this.listing.cellsOf(record), latest.get(born)];
      const differs =
        earlier &&
        (this.listing.changing.some((column) => cells[column] !== earlier.cells[column]) ||
          this.sets.some((set) => lostMembers(set, earlier.record, record).length > 0));
      latest.set(born, { changed: !earlier ? null : differs ? from : earlier.changed, cells, record });
    }
    for (const [born, { changed, cells, record }] of latest) {
      const row = this.listing.columns.map((column) => cells[column] ?? null);
      const span = changed ? SPANS.find((each) => each >= changed - born) : null;
      if (born !== before?.born) newRows.push([born, key, span, changed, ...row]);
      else if (changed !== undefined)
        this.update.run(span, changed, ...this.listing.changing.map((column) => cells[column] ?? null), born);
      for (const set of this.sets) {
        const { membersOf, upsert, remove } = set;
        if (before?.born === born)
          for (const member of lostMembers(set, before.record, record)) remove.run(member, born);
        const written = changed === undefined ? membersOf(before?.record as never) : [];
        for (const member of membersOf(record as never))
          if (!written.includes(member)) upsert.run(member, born, key, ...row);
      }
    }
  }

  list(
    {
      where = {},
      after = -1,
      before = Infinity,
      descending = false,
      limit,
      changedAfter = -1,
      accepts,
      ...hints
    }: ListQuery<string>,
    position: number,
  ): Held[] {
    if (matchesNothing(where)) return [];
    const filters = Object.entries(where).filter(([, match]) => match !== undefined);
    const wanted = filters.map(([column, match]) => ({ column, values: new Set<Cell>([match].flat()) }));
    const matches = (record: unknown): boolean => {
      const cells = this.listing.cellsOf(record);
      return wanted.every(
        ({ column, values }) =>
          this.listing.sets[column]?.(record as never).some((member) => values.has(member)) ??
          values.has(cells[column]),
      );
    };
    const slice = { after, before: Math.min(before, position + 1), descending, limit };
    const found: Held[] = [];
    for (const { born, key } of this.candidates(filters, slice, position, changedAfter, hints)) {
      const held = this.history.at(key, position);
      if (held?.born !== born || !matches(held.record) || accepts?.(held.record as never) === false) continue;
      if (found.push(held) === limit) break;
    }
    return found;
  }

  /** What matched at a position either matches now, or has changed since. */
  private *candidates(
    filters: Filters,
    slice: Required<Slice>,
    position: number,
    changedAfter: number,
    hints: Hints,
  ): Generator<Candidate, void> {
    const fixed = filters.filter(([column]) => !this.listing.changing.includes(column) && !this.listing.sets[column]);
    const later = { ...slice, after: Math.max(slice.after, changedAfter) };
    const earlier = { ...slice, before: Math.min(slice.before, changedAfter + 1) };
    const parts = [
      changedAfter > slice.after ? this.changedSince(fixed, earlier, changedAfter) : [],
      fixed.length < filters.length ? this.changedSince(fixed, later, position) : [],
    ];
    const changed = (slice.descending ? parts.reverse() : parts).flat();
    const direction = slice.descending ? -1 : 1;
    let next = 0;
    for (const current of this.matchingNow(filters, later, hints)) {
      for (let other = changed[next]; other && (other.born - current.born) * direction <= 0; other = changed[++next]) {
        if (other.born !== current.born) yield other;
      }
      yield current;
    }
    yield* changed.slice(next);
  }

  private *matchingNow(filters: Filters, slice: Required<Slice>, hints: Hints): Generator<Candidate, void> {
    const { after, before, descending, limit } = slice;
    const { source, sql, values } = this.planner.plan(filters, slice, hints);
    const select = this.prepare(
      `SELECT born, key FROM ${source} WHERE born > ? AND born < ?${sql} ORDER BY born ${descending ? 'DESC' : ''} ${LIMIT}`,
    );
    for (let range = [after, before]; ;) {
      const rows = select.all(...range, ...values, limit);
      // A record has a row for each of its members that the filter names.
      yield* rows.filter(({ born }, at) => born !== rows[at - 1]?.born);
      const last = rows[limit - 1];
      if (!last) return;
      range = descending ? [after, last.born] : [last.born, before];
    }
  }

  /** A record that was born by the position changed within its span after it, so later history is never read. */
  private changedSince(fixed: Filters, { after, before, descending }: Required<Slice>, position: number): Candidate[] {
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
