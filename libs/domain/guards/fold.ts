import { lookForRise } from '#libs/statistics/guard';
import type { RunFollower } from '../evaluations/fold.js';
import { criteriaOf, type Evaluation } from '../evaluations/state.js';
import { add, issueTally, subtract, type Tally } from '../evaluations/tally.js';
import { measuresOf } from '../evaluations/totals.js';
import type { Fold } from '../fold.js';
import { type Records, recorded } from '../state.js';
import type { guardEvents } from './events.js';
import {
  type Guard,
  guardProgress,
  guardQueues,
  guards,
  hasSeenEnough,
  latestGuards,
  nextInLine,
  type Progress,
  progressOf,
  watchesIssues,
  watchingGuard,
} from './state.js';

/** A run that is still in flight counts as one that has not failed, or quick failures would swell the rate. */
function tallyOf({ criteria }: Guard, { end, missed }: Evaluation): Tally {
  if (end && end.outcome !== 'completed' && end.outcome !== 'failed') return {};
  return { runs: 1, failed: Number(end?.outcome === 'failed'), ...issueTally(missed, criteria) };
}

function isSettled(guard: Guard, { end, missed }: Evaluation): boolean {
  return end !== undefined && (end.outcome !== 'completed' || missed !== undefined || !watchesIssues(guard));
}

function counting(guard: Guard, progress: Progress, change: Tally): Progress {
  const tally = add(progress.tally, change);
  return { ...progress, tally, look: lookForRise(guard.baseline, measuresOf(tally, guard.criteria)) };
}

/** Takes runs in the order in which they started, with a look after each, up to the first that it must wait for. */
function advance(state: Records, guard: Guard, from: Progress, passedOver?: string): void {
  let progress = from;
  while (!hasSeenEnough(guard, progress)) {
    const next = nextInLine(state, guard, progress);
    if (!next || !(isSettled(guard, next) || next.run === passedOver)) break;
    state.delete(guardQueues, [guard.agent, progress.taken]);
    progress = counting(
      guard,
      { ...progress, taken: progress.taken + 1, takenThrough: next.position },
      tallyOf(guard, next),
    );
  }
  state.put(guardProgress, [guard.agent, guard.revision], progress);
}

/** What becomes known of a run after it was taken, such as a late or a corrected verdict, is counted then. */
export const watchRun: RunFollower = (state, before, after) => {
  const guard = watchingGuard(state, after.agent);
  if (guard?.revision !== after.revision) return;
  const progress = progressOf(state, guard);
  if (hasSeenEnough(guard, progress)) return;
  if (!before) {
    state.put(guardQueues, [guard.agent, progress.started], after.run);
    advance(state, guard, { ...progress, started: progress.started + 1 });
  } else if (after.position <= progress.takenThrough) {
    advance(state, guard, counting(guard, progress, subtract(tallyOf(guard, after), tallyOf(guard, before))));
  } else advance(state, guard, progress);
};

function end(state: Records, agent: string, ending: Guard['end']): void {
  const guard = watchingGuard(state, agent);
  if (guard) state.put(guards, [agent, guard.revision], { ...guard, end: ending });
}

export const guardFold: Fold<keyof typeof guardEvents> = {
  // A record that is there is cached, which spares each run of an unguarded agent a search for one.
  AgentCreated: (state, { data }) => state.put(latestGuards, [data.agent], 0),
  GuardArmed(state, { data: { version, criteria: ids, ...armed }, actor, time, position }) {
    const { agent, revision } = armed;
    const criteria = criteriaOf(state, { agent, revision, version }).filter(({ id }) => ids.includes(id));
    state.put(guards, [agent, revision], { ...armed, criteria, armedBy: actor, armedAt: time });
    state.put(latestGuards, [agent], revision);
    state.put(guardProgress, [agent, revision], {
      started: 0,
      taken: 0,
      takenThrough: position,
      passedOver: 0,
      tally: {},
      look: { verdict: 'insufficient-data' },
    });
  },
  GuardPassedOver(state, { data }) {
    const guard = recorded(state, guards, [data.agent, data.revision]);
    const progress = progressOf(state, guard);
    advance(state, guard, { ...progress, passedOver: progress.passedOver + 1 }, data.run);
  },
  GuardEnded: (state, { data, seals, time }) =>
    end(state, data.agent, { status: data.ending, at: time, reason: seals.reason }),
  RevisionActivated: (state, { data, time }) => end(state, data.agent, { status: 'superseded', at: time }),
  RevisionRolledBack: (state, { data, time }) =>
    end(state, data.agent, { status: data.evidence ? 'rolled-back' : 'superseded', at: time }),
};
