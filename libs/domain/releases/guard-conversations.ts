// A guard counts a conversation once, in its baseline too: the runs of one go well or badly together.
import type { ManifestCriterion } from '#libs/configuration/criteria';
import { type CountsByMeasure, Measure } from '#libs/statistics/counts';
import type { Mode } from '../agents/settings.js';
import type { RunFollower } from '../evaluations/fold.js';
import type { Evaluation } from '../evaluations/state.js';
import { add, issueTally, type Tally } from '../evaluations/tally.js';
import { measuresOf, measuresOn } from '../evaluations/totals.js';
import { scanAll, type StateReader, table } from '../kernel/state.js';
import type { Revision } from '../revisions/state.js';

/** How a run went, or the runs of a conversation together. */
export interface Result {
  failed: boolean;
  /** Once it is evaluated. */
  missed?: string[];
}

/** A run that is still in flight counts as one that has not failed, or quick failures would swell the rate. */
export function resultOf({ end, missed }: Evaluation): Result | undefined {
  if (end && end.outcome !== 'completed' && end.outcome !== 'failed') return undefined;
  return { failed: end?.outcome === 'failed', missed };
}

/** A conversation that has had a bad run stays a hit. */
export function worstOf(one: Result | undefined, other: Result | undefined): Result | undefined {
  if (!one || !other) return one ?? other;
  const missed = one.missed && other.missed && [...new Set([...one.missed, ...other.missed])].sort();
  return { failed: one.failed || other.failed, missed: missed ?? one.missed ?? other.missed };
}

export function tallyOf(result: Result | undefined, criteria: ManifestCriterion[]): Tally {
  return result ? { runs: 1, failed: Number(result.failed), ...issueTally(result.missed, criteria) } : {};
}

type OfRevision = [agent: string, revision: number, mode: Mode];

const conversations = table<[...OfRevision, conversation: string], Result>('conversation_results');
/** For each result, how many more conversations than runs of conversations had it. That is mostly negative. */
const corrections = table<[...OfRevision, result: string], Result & { by: number }>('conversation_corrections');

function nameOf({ failed, missed }: Result): string {
  return `${failed}:${missed?.toSorted().join()}`;
}

/** Keeps what turns a revision's totals, which are of runs, into counts of units. */
export const correctForConversations: RunFollower = (state, before, after) => {
  const { agent, revision, mode, conversation } = after;
  if (!conversation || !before || !after.end || (before.end && before.missed === after.missed)) return;
  const was = state.get(conversations, [agent, revision, mode, conversation]);
  const is = worstOf(was, resultOf(after));
  if (!is) return;
  state.put(conversations, [agent, revision, mode, conversation], is);

  const changes = new Map<string, Result & { by: number }>();
  const moves = [
    [is, 1],
    [was, -1],
    [resultOf(after), -1],
    [before.end && resultOf(before), 1],
  ] as const;
  for (const [result, by] of moves)
    if (result) changes.set(nameOf(result), { ...result, by: by + (changes.get(nameOf(result))?.by ?? 0) });
  for (const [name, change] of changes) {
    if (change.by === 0) continue;
    const by = change.by + (state.get(corrections, [agent, revision, mode, name])?.by ?? 0);
    state.put(corrections, [agent, revision, mode, name], { ...change, by });
  }
};

export function unitMeasuresOn(
  state: StateReader,
  revision: Revision,
  mode: Mode,
  criteria: ManifestCriterion[],
): CountsByMeasure {
  const key = [revision.agent, revision.number, mode];
  let correction: Tally = {};
  for (const each of scanAll(state, corrections, key, (result) => [...key, nameOf(result)]))
    correction = add(correction, tallyOf(each, criteria), each.by);
  const [counts, more] = [measuresOn(state, revision, mode, criteria), measuresOf(correction, criteria)];
  for (const measure of Measure.options) {
    const { trials, hits } = counts[measure];
    counts[measure] = { trials: trials + more[measure].trials, hits: hits + more[measure].hits };
  }
  return counts;
}
