import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { CountsByMeasure } from '#libs/statistics/counts';
import type { Evidence, Look } from '#libs/statistics/evidence';
import { describeRise, lookForRise } from '#libs/statistics/guard';
import type { Mode } from '../agents/settings.js';
import { findAgent } from '../agents/state.js';
import type { Tally } from '../evaluations/tally.js';
import { measuresOf } from '../evaluations/totals.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, table } from '../kernel/state.js';
import type { Result } from './guard-conversations.js';
import type { GuardEnding, Shared } from './guard-events.js';
import { firstIn, type Line } from './line.js';

/** Runs are compared only within their group, which is their mode. A guard that was armed with no mode has one for all. */
export const GROUPS = ['live', 'dry-run', 'all'] as const;
export type Group = (typeof GROUPS)[number];

export interface Guard {
  agent: string;
  revision: number;
  against: number;
  /** Those that both revisions have. */
  criteria: ManifestCriterion[];
  /** The agent's mode, for as long as it watches. */
  mode?: Mode;
  /** As they stood at the activation: the test's bound on errors is for a baseline that stays put. */
  baselines: Partial<Record<Group, CountsByMeasure>>;
  shared?: Shared;
  runs: number;
  armedBy: string;
  armedAt: string;
  /** Where it was armed. A revision that is promoted may have runs from before, which it leaves out. */
  position: number;
  end?: { status: GuardEnding | 'rolled-back' | 'superseded'; at: string; reason?: Seal };
  /** It rolled back or was refused that, and since then nobody has dismissed it or released anything. */
  unheeded?: boolean;
}

export interface Rise {
  group: Group;
  evidence: Evidence;
}

/** What changes with every run. */
export interface Progress {
  line: Line;
  passedOver: number;
  /** How many failed through what its baseline shares. */
  leftOut: number;
  /** How many of the runs that it passed over still lack their end or their verdicts. */
  unsettled: number;
  hasLateVerdicts?: true;
  /** `judgePercent` is 0, so the verdicts that it would wait for never come. */
  judgesNone?: true;
  tallies: Partial<Record<Group, Tally>>;
  rise?: Rise;
}

export const guards = table<[agent: string, revision: number], Guard>('guards');
export const guardProgress = table<[agent: string, revision: number], Progress>('guard_progress');

export const guardConversations = table<[armedAt: number, group: Group, conversation: string], Result>(
  'guard_conversations',
);

/** The revision of an agent's latest guard, or 0. */
export const latestGuards = table<[agent: string], number>('latest_guards');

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

export function groupOf(guard: Guard, mode: Mode): Group {
  return guard.mode ? mode : 'all';
}

export function baselineOf({ baselines }: Guard, group: Group): CountsByMeasure {
  return baselines[group] ?? measuresOf({}, []);
}

export function watchesIssues(guard: Guard, group: Group): boolean {
  return baselineOf(guard, group).issues.trials > 0;
}

export function lookAt(guard: Guard, { tallies }: Pick<Progress, 'tallies'>, group: Group): Look {
  return lookForRise(baselineOf(guard, group), measuresOf(tallies[group] ?? {}, guard.criteria));
}

export function describeRiseIn({ group, evidence }: Rise): string {
  const runs = { live: ' Live runs were compared.', 'dry-run': ' Dry runs were compared.', all: '' }[group];
  return describeRise(evidence) + runs;
}

/** Late verdicts may come bad ones first, so a rise that they bring about waits a while for the rest. */
export function isHeld({ rise, unsettled, hasLateVerdicts }: Progress): boolean {
  return rise !== undefined && hasLateVerdicts === true && unsettled !== 0 && rise.evidence.measure !== 'failures';
}

/** Whether it needs no more runs. Unjudged ones do not use it up, so it outlasts a judge that is down. */
export function hasSeenEnough(guard: Guard, progress: Progress): boolean {
  if (progress.rise) return !isHeld(progress);
  let seen = 0;
  for (const group of GROUPS) {
    const { runs = 0, failed = 0, evaluated = 0 } = progress.tallies[group] ?? {};
    if (runs > 0) seen += watchesIssues(guard, group) && !progress.judgesNone ? failed + evaluated : runs;
  }
  return seen >= guard.runs;
}

export function nextInLine(state: RecordReader, { agent }: Guard, { line }: Progress): { run: string } | undefined {
  return firstIn(state, [agent, 'guard'], line);
}
