import type Database from 'better-sqlite3';
import { EntitySchema } from 'typeorm';

/** An index on agents has a page in use for each of them, so it costs far less to fill once a block than once an event. */
export const BLOCK = 4096;

/** What postings are kept by. Names hold no space. */
const TERMS = {
  agent: 'agent',
  type: 'type',
  actor: 'actor',
  agentAndType: "agent || ' ' || type",
};

export type Kind = keyof typeof TERMS;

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

/** Gives a way to index a block, once all its moments are written. */
export function blockIndexer(db: Database.Database): (block: number) => void {
  const inserts = Object.entries(TERMS).map(([kind, term]) =>
    db.prepare(
      `INSERT INTO postings (kind, term, block, offsets)
       SELECT '${kind}', ${term} AS term, :block, json_group_array(position % ${BLOCK}) FROM moments
       WHERE position >= :block * ${BLOCK} AND position < (:block + 1) * ${BLOCK} AND term IS NOT NULL GROUP BY term`,
    ),
  );
  return (block) => inserts.forEach((insert) => insert.run({ block }));
}
