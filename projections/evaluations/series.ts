import type * as api from '#libs/api/routes/evaluations';
import { LIMITS } from '#libs/configuration/limits';
import { findAgent } from '#libs/domain/agents/state';
import type { Totals } from '#libs/domain/evaluations/state';
import { add, subtract, type Tally } from '#libs/domain/evaluations/tally';
import type { Key, RecordReader, Table } from '#libs/domain/kernel/state';
import { findRevision } from '#libs/domain/revisions/state';
import { queriesOn } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { timeline } from '#projections/timeline/projection';
import { positionsWithin, requireOrdered } from '#projections/timeline/window';
import { presentFigures } from './present-figures.js';
import { evaluationsView, marksOfAgent, totalsOfAgent } from './projection.js';
import { tallyUpTo } from './windows.js';

const DEFAULT_BUCKETS = 30;

/** Neighbouring buckets need mostly the same partial sums, and miss the same. */
function remembering(state: RecordReader): RecordReader {
  const known = new Map<string, unknown>();
  return {
    get<K extends Key, Value>(table: Table<K, Value>, key: K) {
      const name = `${table.name} ${key.join(' ')}`;
      if (!known.has(name)) known.set(name, state.get(table, key));
      return known.get(name) as Value | undefined;
    },
  };
}

/** `from` and `to` are inclusive milliseconds. Buckets are as equal as whole milliseconds allow, and never empty. */
export function bucketsOf(
  state: RecordReader,
  agent: string,
  sums: Totals[],
  from: number,
  to: number,
  wanted: number,
): api.Series['buckets'] {
  const length = to + 1 - from;
  const count = Math.min(wanted, length);
  const startOf = (bucket: number): number => from + Number((BigInt(length) * BigInt(bucket)) / BigInt(count));
  const sumsOnce = remembering(state);
  const reached = sums.map((totals) => ({
    totals,
    first: Date.parse(totals.first),
    tally: tallyUpTo(sumsOnce, totals, from - 1),
  }));
  return Array.from({ length: count }, (_, bucket) => {
    const until = startOf(bucket + 1) - 1;
    const gained = new Map<number, Tally>();
    for (const each of reached) {
      const { totals, first, tally: before } = each;
      if (until < first || before.runs === totals.tally.runs) continue;
      each.tally = tallyUpTo(sumsOnce, totals, until);
      if (each.tally.runs !== before.runs)
        gained.set(totals.revision, add(subtract(each.tally, before), gained.get(totals.revision) ?? {}));
    }
    const revisions = [...gained].map(([number, tally]) =>
      presentFigures(state, findRevision(state, agent, number), tally),
    );
    return { since: new Date(startOf(bucket)).toISOString(), until: new Date(until).toISOString(), revisions };
  });
}

export const seriesQuery = queriesOn([revisionsView, evaluationsView, timeline], {
  getEvaluationSeries({ views }, { agent, revision, mode, buckets = DEFAULT_BUCKETS, ...window }) {
    requireOrdered(window);
    if (revision === undefined) findAgent(views, agent);
    else findRevision(views, agent, revision);
    const sums = views
      .list(totalsOfAgent, { where: { agent, revision, mode }, limit: Number.MAX_SAFE_INTEGER })
      .map(({ record }) => record);
    const from = Date.parse(window.since ?? sums.map(({ first }) => first).sort()[0] ?? '');
    const to = Date.parse(
      window.until ??
        sums
          .map(({ last }) => last)
          .sort()
          .at(-1) ??
        '',
    );
    const marks = views.list(marksOfAgent, {
      where: { agent },
      ...positionsWithin(views, window),
      descending: true,
      limit: LIMITS.pageItems,
    });
    return {
      buckets: from <= to ? bucketsOf(views, agent, sums, from, to, buckets) : [],
      activations: marks.reverse().map(({ position, record: { agent: _, ...mark } }) => ({ position, ...mark })),
    };
  },
});
