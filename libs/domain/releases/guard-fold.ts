import { type Mode, otherMode } from '../agents/settings.js';
import type { RunFollower } from '../evaluations/fold.js';
import { criteriaOf, type Evaluation, judgePercents } from '../evaluations/state.js';
import { add, subtract } from '../evaluations/tally.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type Records } from '../kernel/state.js';
import { resultOf, tallyOf, worstOf } from './guard-conversations.js';
import type { guardEvents } from './guard-events.js';
import { excusedRuns } from './guard-excuses.js';
import {
  groupOf,
  GROUPS,
  type Guard,
  guardConversations,
  guardOf,
  guardProgress,
  guards,
  hasSeenEnough,
  latestGuards,
  lookAt,
  type Progress,
  progressOf,
  type Rise,
  watchesIssues,
  watchingGuard,
} from './guard-state.js';
import { EMPTY_LINE, join, takeFirst, wasTaken } from './line.js';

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
function counting(state: Records, guard: Guard, progress: Progress, run: Evaluation, before?: Evaluation): Progress {
  const group = groupOf(guard, run.mode);
  const isLeftOut = run.end?.outcome === 'failed' && state.get(excusedRuns, [run.run]) === true;
  let [was, is] = [before && resultOf(before), isLeftOut ? undefined : resultOf(run)];
  if (run.conversation) {
    was = state.get(guardConversations, [guard.position, group, run.conversation]);
    is = worstOf(was, is);
    if (is) state.put(guardConversations, [guard.position, group, run.conversation], is);
  }
  const change = subtract(tallyOf(is, guard.criteria), tallyOf(was, guard.criteria));
  const tallies = { ...progress.tallies, [group]: add(progress.tallies[group] ?? {}, change) };
  const owes = (each?: Evaluation): number => Number(each !== undefined && !isSettled(guard, each));
  const unsettled = progress.unsettled + owes(run) - owes(before);
  return {
    ...progress,
    tallies,
    unsettled,
    judgesNone: state.get(judgePercents, [run.agent]) === 0 ? (run.notPicked ?? progress.judgesNone) : undefined,
    leftOut: progress.leftOut + Number(isLeftOut),
    rise: riseIn(guard, tallies),
  };
}

/** Takes runs in the order in which they started, with a look after each, up to the first that it must wait for. */
function advance(state: Records, guard: Guard, from: Progress, passedOver?: string): void {
  const isReady = (run: Evaluation): boolean => isSettled(guard, run) || run.run === passedOver;
  let progress = from;
  while (!hasSeenEnough(guard, progress)) {
    const next = takeFirst(state, [guard.agent, 'guard'], progress.line, isReady);
    if (!next) break;
    progress = counting(state, guard, { ...progress, line: next.line }, next.run);
  }
  state.put(guardProgress, [guard.agent, guard.revision], progress);
}

/** What becomes known of a run after it was taken, such as a late or a corrected verdict, is counted then. */
export const watchRun: RunFollower = (state, before, after) => {
  const guard = watchingGuard(state, after.agent);
  if (guard?.revision !== after.revision || after.position < guard.position) return;
  if ((after.reported && after.startedAt < guard.armedAt) || before?.scores !== after.scores) return;
  let progress = progressOf(state, guard);
  if (hasSeenEnough(guard, progress)) return;
  if (!before) {
    progress = { ...progress, line: join(state, [guard.agent, 'guard'], progress.line, after) };
  } else if (wasTaken(progress.line, after)) {
    // A guard with no mode was armed under the rule that a late rise acts at once, and its log must read the same.
    if (guard.mode && after.missed && !isSettled(guard, before)) progress = { ...progress, hasLateVerdicts: true };
    progress = counting(state, guard, progress, after, before);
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
      line: EMPTY_LINE,
      passedOver: 0,
      leftOut: 0,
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
