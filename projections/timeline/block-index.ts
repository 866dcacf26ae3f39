import type Database from 'better-sqlite3';
import { EntitySchema } from 'typeorm';
import type { Match } from '#libs/projection-runner/statements';

/** An index on agents has a page in use for each of them, so it costs far less to fill once a block than once an event. */
export const BLOCK = 4096;

export const POSTED = ['agent', 'type', 'actor'] as const;
type PostedColumn = (typeof POSTED)[number];

/** Every combination of those, so that a search reads only the positions that match. */
const KINDS = POSTED.reduce<PostedColumn[][]>(
  (kinds, column) => [...kinds, ...kinds.map((kind) => [...kind, column])],
  [[]],
).slice(1);

interface Posted {
  position: number;
  type: string;
  actor: string;
  agent: string | null;
}

/** Names a kind by its columns, and a term by its cells. Neither holds a space. */
export function joined(parts: unknown[]): string {
  return parts.join(' ');
}

/** For each complete block of the log and each term that occurs in it, its offsets there as a JSON array. */
export const postings = new EntitySchema<{ kind: string; term: string; block: number; offsets: string }>({
  name: 'postings',
  tableName: 'postings',
  withoutRowid: true,
  columns: {
    kind: { type: 'text', primary: true },
    term: { type: 'text', primary: true },
    block: { type: 'integer', primary: true },
    offsets: { type: 'text' },
  },
});

/** Gathers the postings of the block in progress, and writes them when it is complete. */
export class Poster {
  private readonly insert: Database.Statement<[string, string, number, string]>;
  /** Those that agree in all three columns are gathered once, for every kind. */
  private readonly gathered = new Map<string, { moment: Posted; offsets: number[] }>();

  private block: number;

  /** It takes up the block of this position, whose earlier moments are written. */
  constructor(db: Database.Database, position: number) {
    this.block = Math.floor(position / BLOCK);
    this.insert = db.prepare('INSERT INTO postings (kind, term, block, offsets) VALUES (?, ?, ?, ?)');
    const earlier = db.prepare<[number, number], Posted>('SELECT * FROM moments WHERE position >= ? AND position < ?');
    for (const moment of earlier.all(position - (position % BLOCK), position)) this.post(moment);
  }

  post(moment: Posted): void {
    const { position, agent, type, actor } = moment;
    const [key, offset] = [`${agent ?? ''} ${type} ${actor}`, position % BLOCK];
    const alike = this.gathered.get(key);
    if (alike) alike.offsets.push(offset);
    else this.gathered.set(key, { moment, offsets: [offset] });
    if (offset === BLOCK - 1) this.write(this.block++);
  }

  /** Whether this is the block in progress, and nothing in it matches. */
  rulesOut(block: number, filter: Partial<Record<PostedColumn, Match>>): boolean {
    if (block !== this.block) return false;
    const wanted = POSTED.filter((column) => filter[column] !== undefined).map((column) => ({
      column,
      cells: new Set<unknown>([filter[column]].flat()),
    }));
    for (const { moment } of this.gathered.values())
      if (wanted.every(({ column, cells }) => cells.has(moment[column]))) return false;
    return true;
  }

  private write(block: number): void {
    const groups = [...this.gathered.values()].map(({ moment, offsets }) => ({ moment, offsets: offsets.join() }));
    for (const kind of KINDS) {
      const terms = new Map<string, string>();
      for (const { moment, offsets } of groups) {
        if (moment.agent === null && kind.includes('agent')) continue;
        const term = joined(kind.map((column) => moment[column]));
        terms.set(term, terms.has(term) ? `${terms.get(term)},${offsets}` : offsets);
      }
      for (const [term, offsets] of terms) this.insert.run(joined(kind), term, block, `[${offsets}]`);
    }
    this.gathered.clear();
  }
}
