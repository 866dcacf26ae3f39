import type { CriterionOutline } from '#libs/configuration/criteria';
import type { CountsByMeasure } from '#libs/statistics/counts';
import type { GuardLook } from '#libs/statistics/guard';
import { findAgent } from '../agents/state.js';
import { type Evaluation, evaluations } from '../evaluations/state.js';
import type { Tally } from '../evaluations/tally.js';
import { Refusal } from '../refusal.js';
import type { Seal } from '../sealed.js';
import { type RecordReader, recorded, table } from '../state.js';
import type { GuardEnding } from './events.js';

const PATIENCE_MILLISECONDS = 10 * 60_000;

export interface Guard {
  agent: string;
  revision: number;
  against: number;
  /** Those that both revisions have. */
  criteria: CriterionOutline[];
  /** As it stood at the activation: the test's bound on errors is for a baseline that stays put. */
  baseline: CountsByMeasure;
  runs: number;
  armedBy: string;
  armedAt: string;
  end?: { status: GuardEnding | 'rolled-back' | 'superseded'; at: string; reason?: Seal };
}

/** What changes with every run. */
export interface Progress {
  started: number;
  taken: number;
  /** The position at which the last run that it took started. */
  takenThrough: number;
  passedOver: number;
  tally: Tally;
  look: GuardLook;
}

export const guards = table<[agent: string, revision: number], Guard>('guards');
export const guardProgress = table<[agent: string, revision: number], Progress>('guard_progress');

/** The revision of an agent's latest guard, or 0. */
export const latestGuards = table<[agent: string], number>('latest_guards');

/** The runs that a guard has yet to take, in the order in which they started. */
export const guardQueues = table<[agent: string, place: number], string>('guard_queues');

export function guardOf(
  state: RecordReader,
  agent: string,
  revision = state.get(latestGuards, [agent]),
): Guard | undefined {
  return revision ? state.get(guards, [agent, revision]) : undefined;
}

export function watchingGuard(state: RecordReader, agent: string): Guard | undefined {
  const guard = guardOf(state, agent);
  return guard?.end ? undefined : guard;
}

/** By default the latest. */
export function findGuard(state: RecordReader, agent: string, revision?: number): Guard {
  findAgent(state, agent);
  const guard = guardOf(state, agent, revision);
  if (guard) return guard;
  const which = revision === undefined ? `"${agent}"` : `Revision ${revision} of "${agent}"`;
  throw new Refusal('not-found', `${which} has never had a guard. Activate a draft with one to arm it.`);
}

export function progressOf(state: RecordReader, { agent, revision }: Guard): Progress {
  return recorded(state, guardProgress, [agent, revision]);
}

export function watchesIssues({ baseline }: Guard): boolean {
  return baseline.issues.trials > 0;
}

/** Whether it needs no more runs. Unjudged ones do not use it up, so it outlasts a judge that is down. */
export function hasSeenEnough(
  guard: Guard,
  { look, tally: { runs = 0, failed = 0, evaluated = 0 } }: Progress,
): boolean {
  return look.verdict === 'rise' || (watchesIssues(guard) ? failed + evaluated : runs) >= guard.runs;
}

export function nextInLine(
  state: RecordReader,
  { agent }: Guard,
  { taken, started }: Progress,
): Evaluation | undefined {
  return taken < started ? recorded(state, evaluations, [recorded(state, guardQueues, [agent, taken])]) : undefined;
}

/** When the guard stops waiting for a run to end, or for the verdicts of one that has. */
export function passOverTime({ startedAt, end }: Evaluation): number {
  return Date.parse(end?.at ?? startedAt) + PATIENCE_MILLISECONDS;
}
