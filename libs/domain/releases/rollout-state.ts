import { z } from 'zod';
import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Arm } from '#libs/statistics/arms';
import type { Evidence } from '#libs/statistics/evidence';
import type { ArmsByMeasure } from '#libs/statistics/rollout';
import { findAgent } from '../agents/state.js';
import type { Tally } from '../evaluations/tally.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, table } from '../kernel/state.js';
import type { Line } from './line.js';
import type { Phase, RolloutEnding } from './rollout-events.js';

export interface Rollout {
  id: string;
  agent: string;
  candidate: number;
  control: number;
  salt: string;
  phases: Phase[];
  settleSeconds: number;
  /** Those that both revisions have. */
  criteria: ManifestCriterion[];
  /** When each phase so far began, and who began it. */
  began: { at: string; by: string }[];
  /** In uptime: when the latest did. */
  phaseSince: number;
  end?: { status: RolloutEnding; at: string; by: string; evidence?: Evidence; note?: Seal };
}

/** Of the units of one arm that began in one phase. */
export interface UnitCounts {
  /** A run of theirs has completed or failed. */
  units: number;
  /** A run of theirs has completed, and has got its verdicts or has been waited for long enough. */
  completed: number;
  judged: number;
  /** They are a hit, or a miss that waits for nothing more. */
  counted: number;
}

/** What changes with every run that ends. */
export interface RolloutCounts {
  measures: ArmsByMeasure;
  phases: Record<Arm, UnitCounts>[];
  /** Since the last verdict, a judge has failed or a run has waited in vain. */
  isJudgeDown?: boolean;
}

/** Failures are counted apart from issues, so that a judge that is down does not shield a candidate that fails. */
export type Lines = Record<'ends' | 'verdicts', Line>;

/** Why no phase advances by itself, most telling first. */
export const Hold = z.enum([
  'paused',
  'arm-sizes',
  'judged-shares',
  'judge-down',
  'no-data',
  'slightly-worse',
  'not-cleared',
]);
export type Hold = z.infer<typeof Hold>;

/** A revision is a candidate only once. */
type OfRollout = [agent: string, candidate: number];

export const rollouts = table<OfRollout, Rollout>('rollouts');
export const rolloutCounts = table<OfRollout, RolloutCounts>('rollout_counts');
export const rolloutLines = table<OfRollout, Lines>('rollout_lines');
/** Each arm's cost, duration and scores. */
export const armTallies = table<[...OfRollout, arm: Arm], Tally>('rollout_arm_tallies');
/** The candidate of an agent's latest rollout. */
export const latestRollouts = table<[agent: string], number>('latest_rollouts');

export function keyOf({ agent, candidate }: Rollout): OfRollout {
  return [agent, candidate];
}

export function rolloutOf(
  state: RecordReader,
  agent: string,
  candidate = state.get(latestRollouts, [agent]),
): Rollout | undefined {
  return candidate ? state.get(rollouts, [agent, candidate]) : undefined;
}

export function runningRollout(state: RecordReader, agent: string): Rollout | undefined {
  const rollout = rolloutOf(state, agent);
  return rollout?.end ? undefined : rollout;
}

/** By default the latest. */
export function findRollout(state: RecordReader, agent: string, candidate?: number): Rollout {
  findAgent(state, agent);
  const rollout = rolloutOf(state, agent, candidate);
  if (rollout) return rollout;
  const which = candidate === undefined ? `"${agent}"` : `Revision ${candidate} of "${agent}"`;
  throw new Refusal('not-found', `${which} has never had a rollout. Start one from a draft.`);
}

export function countsOf(state: RecordReader, rollout: Rollout): RolloutCounts {
  return recorded(state, rolloutCounts, keyOf(rollout));
}

export function linesOf(state: RecordReader, rollout: Rollout): Lines {
  return recorded(state, rolloutLines, keyOf(rollout));
}

export function currentPhase({ phases, began }: Rollout): Phase {
  return phases[began.length - 1]!;
}

export function shareIn({ phases }: Rollout, phase: number): number {
  return Math.ceil(100 * phases[phase - 1]!.percent) / 10_000;
}
