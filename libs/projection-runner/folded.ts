import { combine, type Fold } from '#libs/domain/kernel/fold';
import { encodeKey, type Key, type Records, type Table } from '#libs/domain/kernel/state';
import type { Held } from './change-row.js';
import { History, historyEntity } from './history.js';
import { ListIndex, type ListQuery } from './list-index.js';
import { type Listing, listingEntities } from './listing.js';
import type { Connections, Projection, View } from './projection.js';

/** Raise it when the tables of every folded view change, which rebuilds them all. */
const LAYOUT = 2;

export interface FoldedReader {
  get(table: Table, key: Key, position: number): unknown;
  list(listing: Listing, query: ListQuery<string>, position: number): Held[];
}

export interface FoldedProjection extends Projection<FoldedReader> {
  tables: Table[];
}

interface Definition {
  name: string;
  version: number;
  folds: Fold[];
  /** The tables that it keeps, beside those of its listings. What the folds put into others is dropped. */
  tables?: Table[];
  listings?: Listing[];
}

/** A view made by folds, which keeps every value with the position from which it held. */
export function foldedProjection({ name, version, folds, listings = [], ...definition }: Definition): FoldedProjection {
  const unlisted = definition.tables ?? [];
  const tables = [...unlisted, ...listings.map(({ table }) => table)];
  const evolver = combine(folds);

  function open(connections: Connections): View<FoldedReader> {
    const histories = new Map(
      tables.map((table) => [table, new History(table, connections, !unlisted.includes(table))]),
    );
    const historyOf = (table: Table): History => kept(histories, table);
    const indexes = new Map(
      listings.map((listed) => [listed.table, new ListIndex(listed, historyOf(listed.table), connections)]),
    );
    let position = 0;
    const records: Records = {
      isView: true,
      get: <K extends Key, Value>(table: Table<K, Value>, key: K) =>
        historyOf(table).latest(encodeKey(key))?.record as Value | undefined,
      put: (table, key, record) => histories.get(table)?.set(encodeKey(key), record, position),
      delete: (table, key) => histories.get(table)?.set(encodeKey(key), undefined, position),
    };
    return {
      apply(batch) {
        for (const { event } of batch) {
          position = event.position;
          evolver.evolve(records, event);
        }
        for (const [table, history] of histories) {
          const changes = history.write();
          indexes.get(table)?.write(changes);
        }
      },
      forget: () => histories.forEach((history) => history.forget()),
      reader: {
        get: (table, key, at) => historyOf(table).at(encodeKey(key), at)?.record,
        list: (listed, query, at) => kept(indexes, listed.table).list(query, at),
      },
    };
  }

  function kept<Part>(parts: Map<Table, Part>, table: Table): Part {
    const part = parts.get(table);
    if (!part) throw new Error(`The view ${name} does not keep ${table.name}`);
    return part;
  }

  const entities = [...tables.map(historyEntity), ...listings.flatMap(listingEntities)];
  return { name, version: LAYOUT * 1000 + version, entities, tables, follows: (type) => evolver.follows(type), open };
}
