import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { DataOf, SealsOf } from '../kernel/event.js';
import { notFound, type Refusal } from '../kernel/refusal.js';
import { type RecordReader, table } from '../kernel/state.js';

export const SIDES = ['base', 'candidate'] as const;
export type Side = (typeof SIDES)[number];

export interface Trial extends Omit<DataOf<'TrialStarted'>, 'trial'> {
  id: string;
  startedBy: string;
  startedAt: string;
  /** The members who have claimed its runs. */
  executedBy: string[];
  end?: Pick<DataOf<'TrialConcluded'>, 'verdict' | 'reason' | 'counts'> & { at: string };
}

/** It changes with every run, so it is kept small, and apart from the trial. */
export interface Progress {
  round: number;
  /** The round is being run again, for the examples that lost a run. */
  isRetry?: boolean;
  /** Of this round's runs: how many it takes, how many have been claimed, and how many of those are over and judged. */
  planned: number;
  claimed: number;
  settled: number;
  inFlight: number;
  /** How many have completed, and wait for a check or a model. */
  withJudges: number;
  /** In all rounds. */
  runs: number;
}

export interface Example extends Pick<DataOf<'TrialExampleAdded'>, 'run' | 'criteria'> {
  trial: string;
  index: number;
  seals: SealsOf<'TrialExampleAdded'>;
}

/** One side's run of an example. It never changes once it has an outcome, so a later verdict moves no trial. */
export interface Attempt {
  run: string;
  /** The criteria that count, and lack a verdict. */
  open: ManifestCriterion[];
  missed: string[];
  isWithJudges?: boolean;
  /** `lost` says that its worker was. `void` that it was interrupted, or that a verdict will not come. */
  outcome?: 'completed' | 'failed' | 'lost' | 'void';
}

export type Pair = Partial<Record<Side, Attempt>>;

export const trials = table<[id: string], Trial>('trials');
export const trialProgress = table<[id: string], Progress>('trial_progress');
export const trialExamples = table<[trial: string, index: number], Example>('trial_examples');
/** An example's pairs, one for each round. */
export const trialPairs = table<[trial: string, example: number], Pair[]>('trial_pairs');
/** The examples of the present round, unless it runs them all. */
export const roundExamples = table<[trial: string], number[]>('trial_round_examples');
/** The criteria that both sides have. */
export const sharedCriteria = table<[trial: string], ManifestCriterion[]>('trial_criteria');
/** Where each run belongs, until it has an outcome. */
export const trialRuns = table<[run: string], NonNullable<DataOf<'RunRequested'>['trial']>>('trial_runs');
/** Oldest first. Every claim that finds no other work reads this, and so does every run's end. */
export const openTrials = table<[], Pick<Trial, 'id' | 'agent' | 'reserved'>[]>('open_trials');

export function noSuchTrial(id: string): Refusal {
  return notFound(`trial ${id}`);
}

export function findTrial(state: RecordReader, id: string): Trial {
  const trial = state.get(trials, [id]);
  if (!trial) throw noSuchTrial(id);
  return trial;
}

export function openTrialsIn(state: RecordReader): Pick<Trial, 'id' | 'agent' | 'reserved'>[] {
  return state.get(openTrials, []) ?? [];
}

export function pairsOf(state: RecordReader, { id, size }: Trial): Pair[][] {
  return Array.from({ length: size }, (_, example) => state.get(trialPairs, [id, example]) ?? []);
}
