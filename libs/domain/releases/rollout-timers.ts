// A timer only wakes a decision, so nothing here bears on what the log means.
import type { Evaluation } from '../evaluations/state.js';
import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import { recorded, type RecordReader, type Records, table } from '../kernel/state.js';
import { setTimerOn } from '../kernel/timers.js';
import { findTrial } from '../trials/state.js';
import { EMPTY_LINE, firstIn, join, type Line, takeFirst } from './line.js';
import { lookAtRollout, phaseEndOf } from './rollout-standing.js';
import { countsOf, linesOf, type Rollout, runningRollout } from './rollout-state.js';
import { isQuiet, unitOf } from './rollout-units.js';

/** Its id is the agent. */
export const ROLLOUT_TIMER = 'rollout';

/** Shorter than a guard's, since what is late is late on both arms, and a broken candidate is served meanwhile. */
const PATIENCE_MILLISECONDS = 60_000;

/** `until` is in uptime. */
interface Wait {
  run: string;
  until: number;
}

/** The run that has been waited for longest. */
export function awaitedRun(state: RecordReader, rollout: Rollout): Wait | undefined {
  const { ends, verdicts } = linesOf(state, rollout);
  const [end, verdict] = [
    firstIn(state, [rollout.agent, 'ends'], ends),
    firstIn(state, [rollout.agent, 'verdicts'], verdicts),
  ];
  const first = end && verdict && verdict.since < end.since ? verdict : (end ?? verdict);
  return first && { run: first.run, until: first.since + PATIENCE_MILLISECONDS };
}

/** Conversations in the order in which they fell quiet. One that has gone on since is dropped when it comes first. */
const quietLines = table<[agent: string], Line>('quiet_lines');

export function awaitQuiet(state: Records, { agent }: Rollout, run: Evaluation): void {
  if (state.isView) return;
  state.put(quietLines, [agent], join(state, [agent, 'quiet'], recorded(state, quietLines, [agent]), run));
}

function dropUnquiet(state: Records, rollout: Rollout): void {
  const { agent } = rollout;
  const hasGoneOn = (run: Evaluation, since: number): boolean => {
    const unit = unitOf(state, rollout, run);
    return !isQuiet(unit) || unit.quietSince !== since;
  };
  for (let next; (next = takeFirst(state, [agent, 'quiet'], recorded(state, quietLines, [agent]), hasGoneOn));)
    state.put(quietLines, [agent], next.line);
}

/** The conversation that settles next, unless a run that started meanwhile is yet to be taken, and may be of it. */
export function quietConversation(state: RecordReader, rollout: Rollout): Wait | undefined {
  const { agent, settleSeconds } = rollout;
  const first = firstIn(state, [agent, 'quiet'], recorded(state, quietLines, [agent]));
  if (!first) return undefined;
  const until = first.since + settleSeconds * 1000;
  const untaken = firstIn(state, [agent, 'ends'], linesOf(state, rollout).ends);
  return untaken && untaken.since < until ? undefined : { run: first.run, until };
}

function dueOf(state: RecordReader, rollout: Rollout): number | undefined {
  if (lookAtRollout(rollout, countsOf(state, rollout)).verdict === 'rise') return timeOn(state, 'uptime');
  const due = Math.min(
    phaseEndOf(state, rollout) ?? Infinity,
    awaitedRun(state, rollout)?.until ?? Infinity,
    quietConversation(state, rollout)?.until ?? Infinity,
  );
  return due === Infinity ? undefined : due;
}

export function timeRollout(state: Records, agent: string): void {
  const rollout = !state.isView && runningRollout(state, agent);
  if (!rollout) return;
  dropUnquiet(state, rollout);
  setTimerOn('uptime', state, ROLLOUT_TIMER, agent, dueOf(state, rollout));
}

function retime(state: Records, { data }: { data: { agent: string } }): void {
  timeRollout(state, data.agent);
}

export const rolloutTimerFold: Fold = {
  RolloutStarted: (state, { data }) => state.put(quietLines, [data.agent], EMPTY_LINE),
  RolloutAdvanced: retime,
  AgentPaused: retime,
  AgentResumed: retime,
  AgentReturnedToDryRun: retime,
  RevisionApproved: retime,
  TrialConcluded(state, { data }) {
    if (!state.isView) timeRollout(state, findTrial(state, data.trial).production ?? data.agent);
  },
  DestructiveToolsAcknowledged: retime,
  ConversationSettled: retime,
  RolloutEnded: (state, { data }) => setTimerOn('uptime', state, ROLLOUT_TIMER, data.agent, undefined),
};
