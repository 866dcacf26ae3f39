import type Database from 'better-sqlite3';
import { conditions, type Match, matchesNothing, type Slice, statementCache } from '#libs/projection-runner/statements';
import { LIMIT } from '#libs/sqlite/limit';
import { BLOCK, joined, POSTED, type Poster } from './block-index.js';

export type TimelineFilter = Partial<Record<'type' | 'actor' | 'subject' | 'agent', Match>>;

type Search = (filter: TimelineFilter, slice: Slice & { before: number }) => number[];

/** The postings that hold just what a filter matches. */
function termsOf(filter: TimelineFilter): { kind: string; terms: string[] } | undefined {
  const columns = POSTED.filter((column) => filter[column] !== undefined);
  const terms = columns.reduce<unknown[][]>(
    (starts, column) => starts.flatMap((start) => [filter[column]].flat().map((cell) => [...start, cell])),
    [[]],
  );
  return columns.length === 0 ? undefined : { kind: joined(columns), terms: terms.map(joined) };
}

/** Finds the positions that match a filter: by subject, or by postings and a scan of the block that has none yet. */
export function searchIn(db: Database.Database, posterAt: (length: number) => Poster): Search {
  const prepare = statementCache<number>(db);
  const length = db.prepare<[], number>('SELECT coalesce(max(position) + 1, 0) FROM moments').pluck();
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

    const posted = filter.subject === undefined && termsOf(filter);
    if (!posted) {
      collect(`moments ${filter.subject === undefined ? '' : 'INDEXED BY by_subject'} WHERE`, after);
      return found;
    }

    const asked = { kind: posted.kind, terms: JSON.stringify(posted.terms) };
    const end = length.get() ?? 0;
    const unposted = Math.floor(end / BLOCK);
    const collectUnposted = (): void => {
      if (!posterAt(end).rulesOut(unposted, filter)) collect('moments WHERE', Math.max(after, unposted * BLOCK - 1));
    };
    const nextBlock = prepare(
      `SELECT ${descending ? 'max' : 'min'}(block) FROM postings WHERE ${OF_TERMS} AND block BETWEEN :low AND :high`,
    ).pluck();
    const inBlock = `moments WHERE position IN
      (SELECT block * ${BLOCK} + value FROM postings, json_each(offsets) WHERE ${OF_TERMS} AND block = :block) AND`;

    if (descending) collectUnposted();
    let [low, high] = [Math.floor((after + 1) / BLOCK), Math.floor((before - 1) / BLOCK)];
    while (found.length < limit) {
      const block = nextBlock.get({ ...asked, low, high }) ?? undefined;
      if (block === undefined) break;
      collect(inBlock, after, { ...asked, block });
      [low, high] = descending ? [low, block - 1] : [block + 1, high];
    }
    if (!descending) collectUnposted();
    return found;
  };
}
