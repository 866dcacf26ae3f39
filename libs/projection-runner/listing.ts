import { EntitySchema, type EntitySchemaColumnOptions } from 'typeorm';
import type { Key, Table } from '#libs/domain/state';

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
  growing: Record<string, (record: never) => string[]>;
  indexes: Column[][];
}

export function listing<
  Value,
  Fixed extends string = never,
  Changing extends string = never,
  Growing extends string = never,
>(
  table: Table<Key, Value>,
  filters: {
    /** What a record keeps for life. */
    fixed?: Columns<Value, Fixed>;
    changing?: Columns<Value, Changing>;
    /** Sets that never lose a member. A filter matches one member, and is always quick. */
    growing?: Record<Growing, (record: Value) => string[]>;
    /** The combinations of filters that must be quick. */
    indexes?: NoInfer<Fixed | Changing>[][];
  } = {},
): Listing<Value, Fixed | Changing | Growing> {
  type Column = Fixed | Changing | Growing;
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
    growing: filters.growing ?? {},
    indexes: filters.indexes ?? [],
  };
}

export function listingTableName({ table }: Listing): string {
  return `${table.name}_list`;
}

export function listingEntities(listed: Listing): EntitySchema[] {
  const members = Object.keys(listed.growing).map((column) => {
    const name = `${listingTableName(listed)}_${column}`;
    const columns = { [column]: { type: 'text', primary: true }, born: { type: 'integer', primary: true } } as const;
    return new EntitySchema<Record<string, Cell>>({ name, tableName: name, withoutRowid: true, columns });
  });
  return [listingEntity(listed), ...members];
}

function listingEntity(listed: Listing): EntitySchema {
  const name = listingTableName(listed);
  // A blob column converts nothing, so the name "007" stays apart from the name "7".
  const cells = listed.columns.map((column): [string, EntitySchemaColumnOptions] => [
    column,
    { type: 'blob', nullable: true },
  ]);
  return new EntitySchema<Record<string, Cell>>({
    name,
    tableName: name,
    columns: {
      born: { type: 'integer', primary: true },
      key: { type: 'text' },
      changed: { type: 'integer', nullable: true },
      ...Object.fromEntries(cells),
    },
    indices: [['changed'], ...listed.indexes].map((columns) => ({
      name: `${name}_by_${columns.join('_')}`,
      columns,
      where: `"${columns.at(-1)}" IS NOT NULL`,
    })),
  });
}
