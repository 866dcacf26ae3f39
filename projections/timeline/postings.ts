import type Database from 'better-sqlite3';
import { EntitySchema } from 'typeorm';

/** An index on agents has a page in use for each of them, so it costs far less to fill once a block than once an event. */
export const BLOCK = 4096;

export type Kind = 'agent' | 'type' | 'actor' | 'agentAndType';

interface Posted {
  position: number;
  type: string;
  actor: string;
  agent: string | null;
}

/** Names hold no space. */
export function agentAndType(agent: string | number, type: string | number): string {
  return `${agent} ${type}`;
}

/** For each complete block of the log and each term that occurs in it, its offsets there as a JSON array. */
export const postings = new EntitySchema<{ kind: Kind; term: string; block: number; offsets: string }>({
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
  private readonly gathered: Record<Kind, Map<string, number[]>> = {
    agent: new Map(),
    type: new Map(),
    actor: new Map(),
    agentAndType: new Map(),
  };

  /** It takes up the block of this position, whose earlier moments are written. */
  constructor(db: Database.Database, position: number) {
    this.insert = db.prepare('INSERT INTO postings (kind, term, block, offsets) VALUES (?, ?, ?, ?)');
    const earlier = db.prepare<[number, number], Posted>('SELECT * FROM moments WHERE position >= ? AND position < ?');
    for (const moment of earlier.all(position - (position % BLOCK), position)) this.post(moment);
  }

  post({ position, type, actor, agent }: Posted): void {
    const offset = position % BLOCK;
    this.gather('type', type, offset);
    this.gather('actor', actor, offset);
    if (agent !== null) {
      this.gather('agent', agent, offset);
      this.gather('agentAndType', agentAndType(agent, type), offset);
    }
    if (offset < BLOCK - 1) return;
    for (const [kind, terms] of Object.entries(this.gathered)) {
      for (const [term, offsets] of terms)
        this.insert.run(kind, term, (position - offset) / BLOCK, JSON.stringify(offsets));
      terms.clear();
    }
  }

  private gather(kind: Kind, term: string, offset: number): void {
    const offsets = this.gathered[kind].get(term);
    if (offsets) offsets.push(offset);
    else this.gathered[kind].set(term, [offset]);
  }
}
