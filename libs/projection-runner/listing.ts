import type { EntitySchemaColumnOptions } from 'typeorm';
import type { Key, Table } from '#libs/domain/kernel/state';
import type { Entity } from './projection.js';

export type Cell = string | number | undefined;
type Columns<Value, Name extends string> = Record<Name, (record: Value) => Cell>;

/**
 * Makes a table's records listable, in the order in which they first appeared, and as of any position.
 * That position is the cursor, so one event must not make two records of a listed table.
 */
export interface Listing<Value = unknown, Column extends string = string> {
  table: Table<Key, Value>;
  cellsOf(record: Value): Record<Column, Cell>;
  columns: Column[];
  changing: Column[];
  sets: Record<string, (record: never) => string[]>;
  options: Partial<Record<string, readonly string[]>>;
  indexes: Column[][];
  selective: Column[];
}

export function listing<
  Value,
  Fixed extends string = never,
  Changing extends string = never,
  SetName extends string = never,
>(
  table: Table<Key, Value>,
  filters: {
    /** What a record keeps for life. */
    fixed?: Columns<Value, Fixed>;
    changing?: Columns<Value, Changing>;
    /** A filter matches any of its members. Of several sets and selective columns, the sparsest leads a query. */
    sets?: Record<SetName, (record: Value) => string[]>;
    /** Every value of a column that has few, and is never empty. An index then serves a query that leaves it open. */
    options?: Partial<Record<NoInfer<Fixed | Changing>, readonly string[]>>;
    /** The combinations of filters that must be quick, from broad to narrow. A query takes the last that serves it. */
    indexes?: NoInfer<Fixed | Changing>[][];
    /** Columns whose one value leaves few records. Each has one index, which serves any query that names it. */
    selective?: NoInfer<Fixed>[];
  } = {},
): Listing<Value, Fixed | Changing | SetName> {
  type Column = Fixed | Changing | SetName;
  const readers = Object.entries<(record: Value) => Cell>({ ...filters.fixed, ...filters.changing });
  return {
    table,
    cellsOf(record) {
      const cells: Record<string, Cell> = {};
      for (const [column, read] of readers) cells[column] = read(record);
      return cells;
    },
    columns: readers.map(([column]) => column as Column),
    changing: Object.keys(filters.changing ?? {}) as Column[],
    sets: filters.sets ?? {},
    options: filters.options ?? {},
    indexes: filters.indexes ?? [],
    selective: filters.selective ?? [],
  };
}

/** The table of the records, or that of the members of one of their sets. */
export function listingTableName({ table }: Listing, set?: string): string {
  return set === undefined ? `${table.name}_list` : `${table.name}_list_${set}`;
}

export function indexName(tableName: string, columns: string[]): string {
  return `${tableName}_by_${columns.join('_')}`;
}

export const BY_CHANGE = ['span', 'changed'];

export function listingEntities(listed: Listing): Entity[] {
  const born = { type: 'integer', primary: true } as const;
  const number = { type: 'integer', nullable: true } as const;
  // A blob column converts nothing, so the name "007" stays apart from the name "7".
  const cells = Object.fromEntries(listed.columns.map((column) => [column, { type: 'blob', nullable: true } as const]));
  const entity = (
    set: string | undefined,
    own: Record<string, EntitySchemaColumnOptions>,
    indexes: string[][],
  ): Entity => {
    const name = listingTableName(listed, set);
    return {
      name,
      tableName: name,
      withoutRowid: set !== undefined,
      columns: { ...own, key: { type: 'text' }, ...cells },
      indices: indexes.map((columns) => ({
        name: indexName(name, columns),
        columns: set === undefined ? columns : [set, ...columns],
        where: columns.map((column) => `"${column}" IS NOT NULL`).join(' AND '),
      })),
    };
  };
  return [
    entity(undefined, { born, changed: number, span: number }, [
      BY_CHANGE,
      ...listed.indexes,
      ...listed.selective.map((column) => [column]),
    ]),
    ...Object.keys(listed.sets).map((set) =>
      entity(set, { [set]: { type: 'text', primary: true }, born }, listed.indexes),
    ),
  ];
}
