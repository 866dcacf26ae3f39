import { type Mode, otherMode } from '../agents/settings.js';
import type { RunFollower } from '../evaluations/fold.js';
import { criteriaOf, type Evaluation } from '../evaluations/state.js';
import { add, issueTally, subtract, type Tally } from '../evaluations/tally.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type Records } from '../kernel/state.js';
import type { guardEvents } from './guard-events.js';
import {
  groupOf,
  GROUPS,
  type Guard,
  guardOf,
  guardProgress,
  guardQueues,
  guards,
  hasSeenEnough,
  latestGuards,
  lookAt,
  nextInLine,
  type Progress,
  progressOf,
  type Rise,
  watchesIssues,
  watchingGuard,
} from './guard-state.js';

/** A run that is still in flight counts as one that has not failed, or quick failures would swell the rate. */
function tallyOf({ criteria }: Guard, { end, missed }: Evaluation): Tally {
  if (end && end.outcome !== 'completed' && end.outcome !== 'failed') return {};
  return { runs: 1, failed: Number(end?.outcome === 'failed'), ...issueTally(missed, criteria) };
}

function isSettled(guard: Guard, { end, missed, mode, notPicked }: Evaluation): boolean {
  if (!end) return false;
  return (
    notPicked || end.outcome !== 'completed' || missed !== undefined || !watchesIssues(guard, groupOf(guard, mode))
  );
}

function riseIn(guard: Guard, tallies: Progress['tallies']): Rise | undefined {
  for (const group of GROUPS) {
    const look = tallies[group] && lookAt(guard, { tallies }, group);
    if (look?.verdict === 'rise') return { group, evidence: look.evidence };
  }
  return undefined;
}

/** Counts a run as it is now, in place of what was counted of it before, and looks. */
function counting(guard: Guard, progress: Progress, run: Evaluation, before?: Evaluation): Progress {
  const group = groupOf(guard, run.mode);
  const change = before ? subtract(tallyOf(guard, run), tallyOf(guard, before)) : tallyOf(guard, run);
  const tallies = { ...progress.tallies, [group]: add(progress.tallies[group] ?? {}, change) };
  const owes = (each?: Evaluation): number => Number(each !== undefined && !isSettled(guard, each));
  const unsettled = progress.unsettled + owes(run) - owes(before);
  return { ...progress, tallies, unsettled, rise: riseIn(guard, tallies) };
}

/** Takes runs in the order in which they started, with a look after each, up to the first that it must wait for. */
function advance(state: Records, guard: Guard, from: Progress, passedOver?: string): void {
  let progress = from;
  while (!hasSeenEnough(guard, progress)) {
    const next = nextInLine(state, guard, progress);
    if (!next || !(isSettled(guard, next) || next.run === passedOver)) break;
    state.delete(guardQueues, [guard.agent, progress.taken]);
    progress = counting(guard, { ...progress, taken: progress.taken + 1, takenThrough: next.position }, next);
  }
  state.put(guardProgress, [guard.agent, guard.revision], progress);
}

/** What becomes known of a run after it was taken, such as a late or a corrected verdict, is counted then. */
export const watchRun: RunFollower = (state, before, after) => {
  const guard = watchingGuard(state, after.agent);
  if (guard?.revision !== after.revision || after.position < guard.position) return;
  if (after.reported && after.startedAt < guard.armedAt) return;
  let progress = progressOf(state, guard);
  if (hasSeenEnough(guard, progress)) return;
  if (!before) {
    state.put(guardQueues, [guard.agent, progress.started], after.run);
    progress = { ...progress, started: progress.started + 1 };
  } else if (after.position <= progress.takenThrough) {
    // A guard with no mode was armed under the rule that a late rise acts at once, and its log must read the same.
    if (guard.mode && after.missed && !isSettled(guard, before)) progress = { ...progress, hasLateVerdicts: true };
    progress = counting(guard, progress, after, before);
  }
  advance(state, guard, progress);
};

function followMode(state: Records, agent: string, mode: Mode): void {
  const guard = watchingGuard(state, agent);
  if (guard?.mode) state.put(guards, [agent, guard.revision], { ...guard, mode });
}

function heed(state: Records, agent: string): void {
  const guard = guardOf(state, agent);
  if (guard?.unheeded) state.put(guards, [agent, guard.revision], { ...guard, unheeded: false });
}

function end(state: Records, agent: string, ending: NonNullable<Guard['end']>): void {
  const guard = watchingGuard(state, agent);
  if (!guard) return heed(state, agent);
  const unheeded = ending.status === 'rolled-back' || ending.status === 'rollback-refused';
  state.put(guards, [agent, guard.revision], { ...guard, end: ending, unheeded });
}

export const guardFold: Fold<keyof typeof guardEvents> = {
  // A record that is there is cached, which spares each run of an unguarded agent a search for one.
  AgentCreated: (state, { data }) => state.put(latestGuards, [data.agent], 0),
  GuardArmed(state, { data: { version, criteria: ids, baseline, otherBaseline, ...armed }, actor, time, position }) {
    const { agent, revision, mode } = armed;
    const baselines = mode ? { [mode]: baseline, [otherMode(mode)]: otherBaseline } : { all: baseline };
    const criteria = criteriaOf(state, { agent, revision, version }).filter(({ id }) => ids.includes(id));
    heed(state, agent);
    state.put(guards, [agent, revision], { ...armed, criteria, baselines, armedBy: actor, armedAt: time, position });
    state.put(latestGuards, [agent], revision);
    state.put(guardProgress, [agent, revision], {
      started: 0,
      taken: 0,
      takenThrough: position,
      passedOver: 0,
      unsettled: 0,
      tallies: {},
    });
  },
  GuardPassedOver(state, { data }) {
    const guard = recorded(state, guards, [data.agent, data.revision]);
    const progress = progressOf(state, guard);
    advance(state, guard, { ...progress, passedOver: progress.passedOver + 1 }, data.run);
  },
  AgentPromoted: (state, { data }) => followMode(state, data.agent, 'live'),
  AgentReturnedToDryRun: (state, { data }) => followMode(state, data.agent, 'dry-run'),
  GuardEnded: (state, { data, seals, time }) =>
    end(state, data.agent, { status: data.ending, at: time, reason: seals.reason }),
  GuardDismissed: (state, { data }) => heed(state, data.agent),
  RevisionActivated: (state, { data, time }) => end(state, data.agent, { status: 'superseded', at: time }),
  RevisionRolledBack: (state, { data, time }) =>
    end(state, data.agent, { status: data.evidence ? 'rolled-back' : 'superseded', at: time }),
};
