import { Mode } from '#libs/domain/agents/settings';
import type { RunFollower } from '#libs/domain/evaluations/fold';
import { type Evaluation, evaluations, LATE, type Totals, totals } from '#libs/domain/evaluations/state';
import { add, subtract, type Tally } from '#libs/domain/evaluations/tally';
import { tallyChange } from '#libs/domain/evaluations/totals';
import { recorded, type RecordReader, table } from '#libs/domain/kernel/state';
import { countLate, lateRunsWithin, lateTallyUpTo } from './late-runs.js';

/**
 * A Fenwick tree over a revision's runs of one mode, in the order in which they ended. Row n sums the `spanOf(n)` runs up to the
 * nth, so any window is exact from about log n rows, and a late verdict changes no more than that. Runs that arrive out
 * of that order are summed in late-runs.ts.
 */
export const partialSums = table<
  [agent: string, revision: number, mode: Mode, ordinal: number],
  { run: string; endedAt: string; tally: Tally }
>('partial_sums');

/** The largest power of two that divides it. */
function spanOf(ordinal: number): number {
  return ordinal & -ordinal;
}

function rowsOf({ tally, late }: Totals): number {
  return (tally.runs ?? 0) - late;
}

export const countInWindows: RunFollower = (state, before, after) => {
  const { run, agent, revision, mode, ordinal, end } = after;
  if (!before || !end || ordinal === undefined) return;
  let change = tallyChange(state, before, after);
  if (ordinal === LATE) {
    countLate(state, after, Date.parse(end.at), change);
  } else if (!before.end) {
    for (let span = 1; span < spanOf(ordinal); span *= 2) {
      change = add(change, recorded(state, partialSums, [agent, revision, mode, ordinal - span]).tally);
    }
    state.put(partialSums, [agent, revision, mode, ordinal], { run, endedAt: end.at, tally: change });
  } else {
    const rows = rowsOf(recorded(state, totals, [agent, revision, mode]));
    for (let at = ordinal; at <= rows; at += spanOf(at)) {
      const row = recorded(state, partialSums, [agent, revision, mode, at]);
      state.put(partialSums, [agent, revision, mode, at], { ...row, tally: add(row.tally, change) });
    }
  }
};

function inOrderUpTo(state: RecordReader, sums: Totals, milliseconds: number): Tally {
  const { agent, revision, mode } = sums;
  let [reached, sum]: [number, Tally] = [0, {}];
  for (let span = 2 ** Math.floor(Math.log2(rowsOf(sums))); span >= 1; span /= 2) {
    const row = state.get(partialSums, [agent, revision, mode, reached + span]);
    if (row && Date.parse(row.endedAt) <= milliseconds) [reached, sum] = [reached + span, add(sum, row.tally)];
  }
  return sum;
}

/** The sums of the runs that ended no later than this time. */
export function tallyUpTo(state: RecordReader, sums: Totals, milliseconds: number): Tally {
  if (milliseconds < Date.parse(sums.first)) return {};
  if (milliseconds >= Date.parse(sums.last)) return sums.tally;
  const inOrder = inOrderUpTo(state, sums, milliseconds);
  return sums.late === 0 ? inOrder : add(inOrder, lateTallyUpTo(state, sums, milliseconds));
}

/** The runs that ended between two times, both inclusive, in no order. */
export function* runsWithin(state: RecordReader, sums: Totals, since: number, until: number): Generator<Evaluation> {
  const { agent, revision, mode } = sums;
  const [before = 0, last = 0] = [since - 1, until].map((time) => inOrderUpTo(state, sums, time).runs);
  for (let at = before + 1; at <= last; at++)
    yield recorded(state, evaluations, [recorded(state, partialSums, [agent, revision, mode, at]).run]);
  if (sums.late > 0)
    for (const run of lateRunsWithin(state, sums, since, until)) yield recorded(state, evaluations, [run]);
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
