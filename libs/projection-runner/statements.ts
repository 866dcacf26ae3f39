import type Database from 'better-sqlite3';
import { LRUCache } from 'lru-cache';

/** A filter on one column: a value, any of several, or undefined for none. */
export type Match = string | number | readonly (string | number)[] | undefined;

/** Which part of a list to read. `after` and `before` are exclusive positions. */
export interface Slice {
  after?: number;
  before?: number;
  descending?: boolean;
  limit: number;
}

/** Ask this first: SQLite folds `IN ()` to false, and then refuses a query that names a partial index. */
export function matchesNothing(filter: Record<string, Match>): boolean {
  return Object.values(filter).some((match) => Array.isArray(match) && match.length === 0);
}

/** SQL for filters, each led by AND. Column names come from code; values are always bound. */
export function conditions(filters: [column: string, match: Match][]): { sql: string; values: (string | number)[] } {
  const given = filters.flatMap(([column, match]) => (match === undefined ? [] : [{ column, values: [match].flat() }]));
  return {
    sql: given.map(({ column, values }) => ` AND "${column}" IN (${values.map(() => '?').join()})`).join(''),
    values: given.flatMap(({ values }) => values),
  };
}

/** Prepares SQL that is put together for a query, once for each shape. */
export function statementCache<Row>(db: Database.Database): (sql: string) => Database.Statement<unknown[], Row> {
  const statements = new LRUCache<string, Database.Statement<unknown[], Row>>({
    max: 64,
    memoMethod: (sql) => db.prepare(sql),
  });
  return (sql) => statements.memo(sql);
}
