import type { Mode } from '#libs/domain/agents/settings';
import type { Evaluation, Totals } from '#libs/domain/evaluations/state';
import { add, type Tally } from '#libs/domain/evaluations/tally';
import { recorded, type RecordReader, type Records, table } from '#libs/domain/kernel/state';

const FAN_OUT = 32;
/** A span of the top level is 35 years. */
const TOP = 8;

/**
 * Reported runs arrive in any order, so those that come late are summed in a tree over time itself. A span of level n
 * is FAN_OUT^n milliseconds. A run changes one row of each level, and a window reads fewer than FAN_OUT of each.
 */
export const lateSums = table<[agent: string, revision: number, mode: Mode, level: number, span: number], Tally>(
  'late_sums',
);

/** The late runs that ended in each millisecond. */
export const lateRuns = table<[agent: string, revision: number, mode: Mode, at: number, index: number], string>(
  'late_runs',
);

/** Keys are not negative, so times count from the earliest that RFC 3339 can write. */
const ORIGIN = Date.parse('0000-01-01T00:00:00Z') - 86_400_000;

function spanAt(milliseconds: number, level: number): number {
  return Math.floor((milliseconds - ORIGIN) / FAN_OUT ** level);
}

export function countLate(state: Records, { run, agent, revision, mode }: Evaluation, at: number, change: Tally): void {
  for (let level = 0; level <= TOP; level++) {
    const span = spanAt(at, level);
    const sum = state.get(lateSums, [agent, revision, mode, level, span]) ?? {};
    if (level === 0 && change.runs) state.put(lateRuns, [agent, revision, mode, span, sum.runs ?? 0], run);
    state.put(lateSums, [agent, revision, mode, level, span], add(sum, change));
  }
}

export function lateTallyUpTo(state: RecordReader, { agent, revision, mode, first }: Totals, until: number): Tally {
  let sum: Tally = {};
  let from = spanAt(Date.parse(first), TOP);
  for (let level = TOP; level >= 0; level--) {
    const straddling = spanAt(until + 1, level);
    for (let span = from; span < straddling; span++) {
      const whole = state.get(lateSums, [agent, revision, mode, level, span]);
      if (whole) sum = add(sum, whole);
    }
    if (!state.get(lateSums, [agent, revision, mode, level, straddling])) break;
    from = straddling * FAN_OUT;
  }
  return sum;
}

export function lateRunsWithin(state: RecordReader, sums: Totals, since: number, until: number): Generator<string> {
  const { agent, revision, mode } = sums;
  const [first, last] = [Math.max(since, Date.parse(sums.first)), Math.min(until, Date.parse(sums.last))];
  function* among(level: number, from: number, to: number): Generator<string> {
    for (let span = Math.max(from, spanAt(first, level)); span <= Math.min(to, spanAt(last, level)); span++) {
      const runs = state.get(lateSums, [agent, revision, mode, level, span])?.runs ?? 0;
      if (level === 0) {
        for (let index = 0; index < runs; index++)
          yield recorded(state, lateRuns, [agent, revision, mode, span, index]);
      } else if (runs > 0) {
        yield* among(level - 1, span * FAN_OUT, (span + 1) * FAN_OUT - 1);
      }
    }
  }
  return among(TOP, 0, Infinity);
}
