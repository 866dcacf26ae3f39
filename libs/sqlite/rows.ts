import type Database from 'better-sqlite3';

const ROWS_IN_A_STATEMENT = 32;

/** Inserts rows many to a statement, which takes about half the time of one statement for each. */
export class RowInserter<Row extends unknown[]> {
  private readonly one: Database.Statement<unknown[]>;
  private many: Database.Statement<unknown[]> | undefined;

  constructor(
    private readonly db: Database.Database,
    private readonly table: string,
    private readonly columns: { [Cell in keyof Row]: string },
    /** Such as an ON CONFLICT clause. */
    private readonly ending = '',
  ) {
    this.one = this.prepare(1);
  }

  /** Call it in a transaction, and roll that back if it throws. */
  insert(rows: Row[]): void {
    let next = 0;
    while (rows.length - next >= ROWS_IN_A_STATEMENT) {
      const cells: unknown[] = [];
      for (const row of rows.slice(next, (next += ROWS_IN_A_STATEMENT))) cells.push(...row);
      (this.many ??= this.prepare(ROWS_IN_A_STATEMENT)).run(...cells);
    }
    for (const row of rows.slice(next)) this.one.run(...row);
  }

  /** With OR FAIL, SQLite keeps no journal to undo the one statement. */
  private prepare(rows: number): Database.Statement<unknown[]> {
    const row = `(${this.columns.map(() => '?').join()})`;
    return this.db.prepare(
      `INSERT OR FAIL INTO "${this.table}" ("${this.columns.join('", "')}") VALUES ${Array(rows).fill(row).join()} ${this.ending}`,
    );
  }
}
