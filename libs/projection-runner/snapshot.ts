import type { Key, RecordReader, Table } from '#libs/domain/kernel/state';
import type { FoldedProjection, FoldedReader } from './folded.js';
import type { ListQuery } from './list-index.js';
import type { Listing } from './listing.js';
import type { Projection } from './projection.js';
import type { ProjectionRunner } from './runner.js';

export interface Listed<Value> {
  /** Where the record first appeared. */
  position: number;
  record: Value;
}

/** Some views, all as of one position that they have reached. They move on meanwhile; what it reads does not. */
export class Snapshot implements RecordReader {
  constructor(
    private readonly runners: ProjectionRunner[],
    readonly position: number,
  ) {}

  get<K extends Key, Value>(table: Table<K, Value>, key: K): Value | undefined {
    return this.keeperOf(table).get(table, key, this.position) as Value | undefined;
  }

  /** The same views as of an earlier position. */
  backTo(position: number): Snapshot {
    return new Snapshot(this.runners, Math.min(position, this.position));
  }

  list<Value, Column extends string>(
    listing: Listing<Value, Column>,
    query: ListQuery<NoInfer<Column>, NoInfer<Value>>,
  ): Listed<Value>[] {
    const rows = this.keeperOf(listing.table).list(listing, query, this.position);
    return rows.map(({ born, record }) => ({ position: born, record: record as Value }));
  }

  /** The reader of a view that is not made by folds. Holding it to `position` is up to the caller. */
  reader<Reader>(projection: Projection<Reader>): Reader {
    const runner = this.runners.find((candidate) => candidate.projection === projection);
    if (!runner) throw new Error(`This query does not wait for the view ${projection.name}`);
    return runner.reader as Reader;
  }

  private keeperOf(table: Table): FoldedReader {
    for (const runner of this.runners) {
      if ((runner.projection as Partial<FoldedProjection>).tables?.includes(table))
        return runner.reader as FoldedReader;
    }
    throw new Error(`This query waits for no view that keeps ${table.name}`);
  }
}
