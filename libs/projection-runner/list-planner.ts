import type Database from 'better-sqlite3';
import { type Cell, indexName, type Listing, listingTableName } from './listing.js';
import { conditions, type Match, type Slice } from './statements.js';

export type Filters = [column: string, match: Match][];

/** They only spare reading, so a query's `accepts` must hold records to them. All bounds are inclusive. */
export interface Hints<Column = string> {
  /** An empty cell passes. */
  bounds?: [column: Column, least: number, most: number];
  /** Only the records whose cell in a selective column lies in one of the ranges. */
  within?: { column: Column; ranges: [least: Cell, most: Cell][] };
}

interface Conditions {
  sql: string;
  values: Cell[];
}

/** So many rows tell how thinly a filter's records are spread. */
const SAMPLE = 500;

/** Chooses the table and the index from which a list is read, and leaves every filter to SQLite. */
export class ListPlanner {
  private readonly table: string;

  constructor(
    private readonly listing: Listing,
    private readonly prepare: (sql: string) => Database.Statement<unknown[], { born: number }>,
  ) {
    this.table = listingTableName(listing);
  }

  plan(filters: Filters, slice: Required<Slice>, { bounds, within }: Hints): { source: string } & Conditions {
    const { sets } = this.listing;
    const leader = within ? undefined : this.sparsest(filters, slice);
    const given = new Map(filters.filter(([column]) => column === leader || !sets[column]));
    const source = within ? `"${this.table}" AS listed NOT INDEXED` : this.sourceFor(leader, given);
    const all: Conditions[] = [conditions([...given])];
    for (const [column, match] of filters) if (!given.has(column)) all.push(this.hasMember(column, match));
    if (bounds) all.push({ sql: ` AND ifnull("${bounds[0]}" BETWEEN ? AND ?, 1)`, values: bounds.slice(1) });
    if (within) all.push(this.isWithin(within, slice));
    return { source, sql: all.map(({ sql }) => sql).join(''), values: all.flatMap(({ values }) => values) };
  }

  /** Of the sets and selective columns among the filters, that whose first rows reach furthest. */
  private sparsest(filters: Filters, { after, before, descending }: Required<Slice>): string | undefined {
    const { sets, selective } = this.listing;
    const leaders = filters.filter(([column]) => sets[column] ?? selective.includes(column));
    if (leaders.length < 2) return leaders[0]?.[0];
    const reaches = leaders.map(([column, match]) => {
      const { sql, values } = conditions([[column, match]]);
      const last = this.prepare(
        `SELECT born FROM ${this.sourceFor(column, new Map())} WHERE born > ? AND born < ?${sql}
         ORDER BY born ${descending ? 'DESC' : ''} LIMIT 1 OFFSET ${SAMPLE}`,
      ).get(after, before, ...values);
      return last ? last.born * (descending ? -1 : 1) : Infinity;
    });
    return leaders[reaches.indexOf(Math.max(...reaches))]![0];
  }

  /**
   * Every column of the chosen index gets a list of values in `given`. SQLite then seeks each combination, and leaves
   * it as soon as its rows fall outside the page, so no row is read that does not match.
   */
  private sourceFor(leader: string | undefined, given: Map<string, Match>): string {
    const { indexes, options, selective } = this.listing;
    if (leader && selective.includes(leader))
      return `"${this.table}" AS listed INDEXED BY "${indexName(this.table, [leader])}"`;
    const index = indexes.findLast(
      (columns) =>
        columns.some((column) => given.has(column)) && columns.every((column) => given.has(column) || options[column]),
    );
    for (const column of index ?? []) if (!given.has(column)) given.set(column, options[column]);
    const table = listingTableName(this.listing, leader);
    return `"${table}" AS listed${index ? ` INDEXED BY "${indexName(table, index)}"` : ''}`;
  }

  private hasMember(set: string, match: Match): Conditions {
    const { sql, values } = conditions([[set, match]]);
    const members = listingTableName(this.listing, set);
    return { sql: ` AND EXISTS (SELECT 1 FROM "${members}" WHERE born = listed.born${sql})`, values };
  }

  /** The index alone gives the positions, which SQLite sorts before it reads any row. */
  private isWithin({ column, ranges }: NonNullable<Hints['within']>, { after, before }: Required<Slice>): Conditions {
    return {
      sql: ` AND born IN (SELECT born FROM (VALUES ${ranges.map(() => '(?, ?)').join()}) AS ranges
        CROSS JOIN "${this.table}" INDEXED BY "${indexName(this.table, [column])}"
        WHERE "${column}" BETWEEN ranges.column1 AND ranges.column2 AND born > ? AND born < ?)`,
      values: [...ranges.flat(), after, before],
    };
  }
}
