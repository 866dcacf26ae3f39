import type Database from 'better-sqlite3';
import type { Entity } from '#libs/projection-runner/projection';
import type { Match } from '#libs/projection-runner/statements';

/** An index on agents has a page in use for each of them, so it costs far less to fill once a block than once an event. */
export const BLOCK = 4096;

export const INDEXED = ['agent', 'type', 'actor'] as const;
type IndexedColumn = (typeof INDEXED)[number];

/** Every combination of those, so that a search reads only the positions that match. */
const KINDS = INDEXED.reduce<IndexedColumn[][]>(
  (kinds, column) => [...kinds, ...kinds.map((kind) => [...kind, column])],
  [[]],
).slice(1);

interface IndexedRow {
  position: number;
  type: string;
  actor: string;
  agent: string | null;
}

/** Names a kind by its columns, and a term by its cells. Neither holds a space. */
export function joined(parts: unknown[]): string {
  return parts.join(' ');
}

/** An inverted index: for each complete block of the log and each term that occurs in it, its offsets there as a JSON array. */
export const blockIndex: Entity = {
  name: 'block_index',
  tableName: 'block_index',
  withoutRowid: true,
  columns: {
    kind: { type: 'text', primary: true },
    term: { type: 'text', primary: true },
    block: { type: 'integer', primary: true },
    offsets: { type: 'text' },
  },
};

/** Gathers the index of the block in progress, and writes it when the block is complete. */
export class BlockIndexer {
  private readonly insert: Database.Statement<[string, string, number, string]>;
  /** Those that agree in all three columns are gathered once, for every kind. */
  private readonly gathered = new Map<string, { row: IndexedRow; offsets: number[] }>();

  private block: number;

  /** It takes up the block of this position, whose earlier rows are written. */
  constructor(db: Database.Database, position: number) {
    this.block = Math.floor(position / BLOCK);
    this.insert = db.prepare('INSERT INTO block_index (kind, term, block, offsets) VALUES (?, ?, ?, ?)');
    const earlier = db.prepare<[number, number], IndexedRow>(
      'SELECT * FROM events WHERE position >= ? AND position < ?',
    );
    for (const row of earlier.all(position - (position % BLOCK), position)) this.add(row);
  }

  add(row: IndexedRow): void {
    const { position, agent, type, actor } = row;
    const [key, offset] = [`${agent ?? ''} ${type} ${actor}`, position % BLOCK];
    const alike = this.gathered.get(key);
    if (alike) alike.offsets.push(offset);
    else this.gathered.set(key, { row, offsets: [offset] });
    if (offset === BLOCK - 1) this.write(this.block++);
  }

  /** Whether this is the block in progress, and nothing in it matches. */
  rulesOut(block: number, filter: Partial<Record<IndexedColumn, Match>>): boolean {
    if (block !== this.block) return false;
    const wanted = INDEXED.filter((column) => filter[column] !== undefined).map((column) => ({
      column,
      cells: new Set<unknown>([filter[column]].flat()),
    }));
    for (const { row } of this.gathered.values())
      if (wanted.every(({ column, cells }) => cells.has(row[column]))) return false;
    return true;
  }

  private write(block: number): void {
    const groups = [...this.gathered.values()].map(({ row, offsets }) => ({ row, offsets: offsets.join() }));
    for (const kind of KINDS) {
      const terms = new Map<string, string>();
      for (const { row, offsets } of groups) {
        if (row.agent === null && kind.includes('agent')) continue;
        const term = joined(kind.map((column) => row[column]));
        terms.set(term, terms.has(term) ? `${terms.get(term)},${offsets}` : offsets);
      }
      for (const [term, offsets] of terms) this.insert.run(joined(kind), term, block, `[${offsets}]`);
    }
    this.gathered.clear();
  }
}
