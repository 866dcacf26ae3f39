import { assess, type Assessment, isRejected, type Round } from '#libs/statistics/trial';
import { type Caller, requirePermission } from '../access/caller.js';
import type { Context, Decision } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { isDue } from '../kernel/timers.js';
import { interrupt } from '../runs/ending.js';
import { openLeases } from '../runs/in-flight.js';
import { findRun } from '../runs/state.js';
import { ExampleResult, type ResultCounts, type TrialReason } from './events.js';
import { TRIAL_TIMER } from './fold.js';
import {
  type Attempt,
  findTrial,
  type Pair,
  pairsOf,
  sharedCriteria,
  SIDES,
  type Trial,
  trialExamples,
  trialProgress,
} from './state.js';

function isJudged(attempt: Attempt | undefined): attempt is Attempt {
  return attempt?.outcome === 'completed' || attempt?.outcome === 'failed';
}

function asRound({ base, candidate }: Pair): Round {
  return isJudged(base) && isJudged(candidate) ? { base: base.missed, candidate: candidate.missed } : undefined;
}

export function assessPairs(examples: Pair[][]): Assessment {
  return assess(examples.map((pairs) => pairs.map(asRound)));
}

export function countResults({ findings }: Assessment): ResultCounts {
  const counts = ExampleResult.options.map((one) => [one, findings.filter(({ result }) => result === one).length]);
  return Object.fromEntries(counts) as ResultCounts;
}

function indexesOf<Item>(items: Item[], holds: (item: Item) => unknown): number[] {
  return items.flatMap((item, index) => (holds(item) ? [index] : []));
}

/** Opens the next round once one is over, or concludes. */
export function* advanceTrial(context: Context, id: string): Decision {
  const { state } = context;
  if (!isDue(context, TRIAL_TIMER, id)) return;
  const trial = findTrial(state, id);
  const { round, isRetry, planned, settled } = recorded(state, trialProgress, [id]);
  const pairs = pairsOf(state, trial);
  if (settled < planned) return yield* conclude(state, trial, pairs, 'abandoned');

  // A lost worker says nothing about either side, so its example gets one more try.
  const lost = indexesOf(pairs, (own) => !isRetry && SIDES.some((side) => own[round - 1]?.[side]?.outcome === 'lost'));
  const examples = lost.length > 0 ? lost : indexesOf(assessPairs(pairs).findings, (found) => found.isUnconfirmed);
  if (examples.length === 0) return yield* conclude(state, trial, pairs);
  const data = { trial: id, agent: trial.agent, round: lost.length > 0 ? round : round + 1, examples };
  yield { type: 'TrialRoundOpened', data };
}

export function requireMayCancel(caller: Caller, { startedBy }: Trial): void {
  requirePermission(caller, startedBy === caller.name ? 'edit' : 'operate');
}

export function requireRunning({ id, end }: Trial): void {
  if (end) throw new Refusal('trial-concluded', `Trial ${id} has already concluded as ${end.verdict}.`);
}

/** What it has found so far stands, so cancelling cannot take back a failure. */
export function* cancelTrial(context: Context, id: string): Decision {
  const { state } = context;
  const trial = findTrial(state, id);
  if (trial.end) return;
  for (const { run } of openLeases(state, trial.agent))
    if (findRun(state, run).trial === id) yield* interrupt(context, run);
  yield* conclude(state, trial, pairsOf(state, trial), 'cancelled');
}

/** Whether the candidate completed some example in which that says something. */
function hasComparison(state: RecordReader, { id }: Trial, pairs: Pair[][]): boolean {
  const hasShared = recorded(state, sharedCriteria, [id]).length > 0;
  return pairs.some(
    ([first], index) =>
      first?.candidate?.outcome === 'completed' &&
      (hasShared || first.base?.outcome === 'failed' || recorded(state, trialExamples, [id, index]).criteria),
  );
}

function* conclude(state: RecordReader, trial: Trial, pairs: Pair[][], cutShort?: TrialReason): Decision {
  const { id, agent, base, candidate, examplesHash } = trial;
  const assessment = assessPairs(pairs);
  const counts = countResults(assessment);
  const whyFailed = counts.broken > 0 ? 'broken' : 'dropped';
  const whyIncomplete = (): TrialReason | undefined => {
    if (counts.pending > 0) return cutShort ?? 'missing';
    return hasComparison(state, trial, pairs) ? undefined : 'nothing-to-compare';
  };
  const reason = isRejected(assessment) ? whyFailed : whyIncomplete();
  yield {
    type: 'TrialConcluded',
    data: {
      trial: id,
      agent,
      baseHash: base.hash,
      candidateHash: candidate.hash,
      examplesHash,
      verdict: reason === whyFailed ? 'failed' : reason ? 'incomplete' : 'passed',
      reason,
      runs: recorded(state, trialProgress, [id]).runs,
      counts,
    },
  };
}
