import type Database from 'better-sqlite3';
import { conditions, type Match, matchesNothing, type Slice, statementCache } from '#libs/projection-runner/statements';
import { LIMIT } from '#libs/sqlite/limit';
import { BLOCK, type BlockIndexer, INDEXED, joined } from './block-index.js';

export type TimelineFilter = Partial<Record<'type' | 'actor' | 'subject' | 'agent', Match>>;

type Search = (filter: TimelineFilter, slice: Slice & { before: number }) => number[];

/** The terms of the block index that hold just what a filter matches. */
function termsOf(filter: TimelineFilter): { kind: string; terms: string[] } | undefined {
  const columns = INDEXED.filter((column) => filter[column] !== undefined);
  const terms = columns.reduce<unknown[][]>(
    (starts, column) => starts.flatMap((start) => [filter[column]].flat().map((cell) => [...start, cell])),
    [[]],
  );
  return columns.length === 0 ? undefined : { kind: joined(columns), terms: terms.map(joined) };
}

/** Finds the positions that match a filter: by subject, or by the block index and a scan of the block that it lacks. */
export function searchIn(db: Database.Database, indexerAt: (length: number) => BlockIndexer): Search {
  const prepare = statementCache<number>(db);
  const length = db.prepare<[], number>('SELECT coalesce(max(position) + 1, 0) FROM events').pluck();
  const OF_TERMS = 'kind = :kind AND term IN (SELECT value FROM json_each(:terms))';

  return (filter, { after = -1, before, descending = false, limit }) => {
    if (matchesNothing(filter)) return [];
    const { sql, values } = conditions(Object.entries(filter));
    const found: number[] = [];
    const collect = (source: string, above: number, named = {}): void => {
      const select = `SELECT position FROM ${source} position > ? AND position < ?${sql}
        ORDER BY position ${descending ? 'DESC' : ''} ${LIMIT}`;
      const statement = prepare(select).pluck();
      for (const position of statement.all(above, before, ...values, limit - found.length, named)) found.push(position);
    };

    const indexed = filter.subject === undefined && termsOf(filter);
    if (!indexed) {
      collect(`events ${filter.subject === undefined ? '' : 'INDEXED BY by_subject'} WHERE`, after);
      return found;
    }

    const asked = { kind: indexed.kind, terms: JSON.stringify(indexed.terms) };
    const end = length.get() ?? 0;
    const unindexed = Math.floor(end / BLOCK);
    const collectUnindexed = (): void => {
      if (!indexerAt(end).rulesOut(unindexed, filter)) collect('events WHERE', Math.max(after, unindexed * BLOCK - 1));
    };
    const nextBlock = prepare(
      `SELECT ${descending ? 'max' : 'min'}(block) FROM block_index WHERE ${OF_TERMS} AND block BETWEEN :low AND :high`,
    ).pluck();
    const inBlock = `events WHERE position IN
      (SELECT block * ${BLOCK} + value FROM block_index, json_each(offsets) WHERE ${OF_TERMS} AND block = :block) AND`;

    if (descending) collectUnindexed();
    let [low, high] = [Math.floor((after + 1) / BLOCK), Math.floor((before - 1) / BLOCK)];
    while (found.length < limit) {
      const block = nextBlock.get({ ...asked, low, high }) ?? undefined;
      if (block === undefined) break;
      collect(inBlock, after, { ...asked, block });
      [low, high] = descending ? [low, block - 1] : [block + 1, high];
    }
    if (!descending) collectUnindexed();
    return found;
  };
}
