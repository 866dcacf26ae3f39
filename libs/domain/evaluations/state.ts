import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Mode } from '../agents/settings.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, table } from '../kernel/state.js';
import type { Outbox } from '../outbox/state.js';
import type { InRollout, RunEnding } from '../runs/events.js';
import type { UsageSums } from '../runs/usage.js';
import type { Judge, VerdictSource } from './events.js';
import type { Tally } from './tally.js';

export interface Verdict {
  passed: boolean;
  source: VerdictSource;
  by: string;
  at: string;
  reasons?: Seal;
  reasonHash?: string;
}

export interface Score {
  name: string;
  value: number | boolean;
  by: string;
  at: string;
  comment?: Seal;
  commentHash?: string;
}

/** A run that has started, as far as judging and figures go. */
export interface Evaluation {
  run: string;
  agent: string;
  revision: number;
  version: number;
  production: boolean;
  /** The criteria that a trial's example adds to those of the revision. */
  added?: ManifestCriterion[];
  /** The mode in which it started. */
  mode: Mode;
  /** Of its start, or of its report. */
  position: number;
  startedAt: string;
  credits: number;
  usage?: UsageSums;
  /** Its keyed hash. */
  conversation?: string;
  reported?: true;
  stale?: true;
  rollout?: InRollout;
  end?: { outcome: RunEnding; at: string; trueAt?: string };
  /** Its place, from 1, among the revision's production runs of its mode that completed or failed, or else LATE. */
  ordinal?: number;
  /** It completed, and `judgePercent` left it out. Nothing is to wait for its verdicts. */
  notPicked?: true;
  scores?: Score[];
  verdicts?: Record<string, Verdict>;
  /** The criteria that it did not meet. It is there only once the run is evaluated. */
  missed?: string[];
}

/** The ordinal of a reported run that arrived after one which ended later. */
export const LATE = 0;

/** A revision's production runs of one mode. Simulated writes give other outcomes than real ones, so the two stay apart. */
export interface Totals {
  agent: string;
  revision: number;
  mode: Mode;
  tally: Tally;
  /** When its first and its last run ended. */
  first: string;
  last: string;
  /** How many of its runs are LATE. */
  late: number;
  /** The milliseconds of its longest reported run, which bound the search for those that started in a window. */
  longestReported?: number;
  /** How many different sets of criteria its runs have missed. */
  patterns: number;
}

export const evaluations = table<[run: string], Evaluation>('evaluations', { randomKeys: true });
/** The runs that each judge owes verdicts. */
export const judgeOutboxes: Record<Judge, Outbox> = { check: table('check_outbox'), model: table('judge_outbox') };
export const totals = table<[agent: string, revision: number, mode: Mode], Totals>('evaluation_totals');

/** How many runs missed just these criteria, from which issues can be counted again on fewer criteria. */
export const patterns = table<
  [agent: string, revision: number, mode: Mode, index: number],
  { missed: string[]; runs: number }
>('miss_patterns');
export const patternIndexes = table<[agent: string, revision: number, mode: Mode, pattern: string], number>(
  'miss_pattern_indexes',
);

/** The manifests' criteria, kept here too since a fold that views share reads only its own tables. Never empty. */
export const criteriaSets = table<[agent: string, revision: number, version: number], ManifestCriterion[]>(
  'criteria_sets',
);

/** Whether the operator's file names a judge for this workspace. */
export const defaultJudge = table<[], boolean>('default_judge');
/** Version 0.1.0 did not note it. */
export const defaultJudgeModel = table<[], { model?: string }>('default_judge_model');

export const judgePercents = table<[agent: string], number>('judge_percents');

/** The keyed hash of a run's conversation, from its request until its start. */
export const waitingConversations = table<[run: string], string>('waiting_conversations');

export const scoreNames = table<[agent: string, revision: number], string[]>('score_names');

/** A run's added criteria, from its request until its start. */
export const waitingCriteria = table<[run: string], ManifestCriterion[]>('waiting_criteria');

export function withAdded<Item extends { id?: string }>(criteria: Item[], added: Item[] | undefined): Item[] {
  return added ? [...criteria, ...added.filter(({ id }) => !criteria.some((own) => own.id === id))] : criteria;
}

export function criteriaOf(
  state: RecordReader,
  { agent, revision, version, added }: Pick<Evaluation, 'agent' | 'revision' | 'version' | 'added'>,
): ManifestCriterion[] {
  return withAdded(state.get(criteriaSets, [agent, revision, version]) ?? [], added);
}

export function judgeOf({ by }: ManifestCriterion, hasDefaultJudge: boolean): Judge | undefined {
  if (by === 'check') return 'check';
  return by === 'judge' || hasDefaultJudge ? 'model' : undefined;
}

/** The ids of a run's criteria that lack a verdict, and are this judge's to give. */
export function owedBy(state: RecordReader, evaluation: Evaluation, judge: Judge): string[] {
  if (judge === 'model' && evaluation.notPicked) return [];
  const open = criteriaOf(state, evaluation).filter(({ id }) => !evaluation.verdicts?.[id]);
  const hasDefaultJudge = open.length > 0 && state.get(defaultJudge, []) === true;
  return open.filter((criterion) => judgeOf(criterion, hasDefaultJudge) === judge).map(({ id }) => id);
}
