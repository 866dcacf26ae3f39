import { Mode } from '#libs/domain/agents/settings';
import type { RunFollower } from '#libs/domain/evaluations/fold';
import { type Totals, totals } from '#libs/domain/evaluations/state';
import { add, subtract, type Tally } from '#libs/domain/evaluations/tally';
import { tallyChange } from '#libs/domain/evaluations/totals';
import { recorded, type RecordReader, table } from '#libs/domain/kernel/state';

/**
 * A Fenwick tree over a revision's runs of one mode, in the order in which they ended. Row n sums the `spanOf(n)` runs up to the
 * nth, so any window is exact from about log n rows, and a late verdict changes no more than that.
 */
export const partialSums = table<
  [agent: string, revision: number, mode: Mode, ordinal: number],
  { endedAt: string; tally: Tally }
>('partial_sums');

/** The largest power of two that divides it. */
function spanOf(ordinal: number): number {
  return ordinal & -ordinal;
}

export const countInWindows: RunFollower = (state, before, after) => {
  const { agent, revision, mode, ordinal, end } = after;
  if (!before || !end || ordinal === undefined) return;
  let change = tallyChange(state, before, after);
  if (!before.end) {
    for (let span = 1; span < spanOf(ordinal); span *= 2) {
      change = add(change, recorded(state, partialSums, [agent, revision, mode, ordinal - span]).tally);
    }
    state.put(partialSums, [agent, revision, mode, ordinal], { endedAt: end.at, tally: change });
  } else if (after.missed) {
    const { runs = 0 } = recorded(state, totals, [agent, revision, mode]).tally;
    for (let at = ordinal; at <= runs; at += spanOf(at)) {
      const { endedAt, tally } = recorded(state, partialSums, [agent, revision, mode, at]);
      state.put(partialSums, [agent, revision, mode, at], { endedAt, tally: add(tally, change) });
    }
  }
};

/** The sums of the runs that ended no later than this time. */
export function tallyUpTo(
  state: RecordReader,
  { agent, revision, mode, tally, first, last }: Totals,
  milliseconds: number,
): Tally {
  if (milliseconds < Date.parse(first)) return {};
  if (milliseconds >= Date.parse(last)) return tally;
  let [reached, sum]: [number, Tally] = [0, {}];
  for (let span = 2 ** Math.floor(Math.log2(tally.runs ?? 1)); span >= 1; span /= 2) {
    const row = state.get(partialSums, [agent, revision, mode, reached + span]);
    if (row && Date.parse(row.endedAt) <= milliseconds) [reached, sum] = [reached + span, add(sum, row.tally)];
  }
  return sum;
}

/** Both ends are inclusive. Without a mode, the runs of both count. */
export function tallyWithin(
  state: RecordReader,
  agent: string,
  revision: number,
  { since, until, mode: only }: { since?: string; until?: string; mode?: Mode },
): Tally {
  let tally: Tally = {};
  for (const mode of only ? [only] : Mode.options) {
    const sums = state.get(totals, [agent, revision, mode]);
    if (!sums) continue;
    tally = add(tally, until === undefined ? sums.tally : tallyUpTo(state, sums, Date.parse(until)));
    if (since !== undefined) tally = subtract(tally, tallyUpTo(state, sums, Date.parse(since) - 1));
  }
  return tally;
}
