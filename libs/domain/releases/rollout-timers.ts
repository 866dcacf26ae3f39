// A timer only wakes a decision, so nothing here bears on what the log means.
import { evaluations } from '../evaluations/state.js';
import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import { type RecordReader, type Records, scanAll, type State } from '../kernel/state.js';
import { setTimerOn, timers } from '../kernel/timers.js';
import { firstIn } from './line.js';
import { lookAtRollout, phaseEndOf } from './rollout-standing.js';
import { countsOf, linesOf, type Rollout, runningRollout } from './rollout-state.js';
import type { Unit } from './rollout-units.js';

/** Its id is the agent. */
export const ROLLOUT_TIMER = 'rollout';
/** Its id is the conversation's first run. */
export const QUIET_TIMER = 'conversation-quiet';

/** Shorter than a guard's, since what is late is late on both arms, and a broken candidate is served meanwhile. */
const PATIENCE_MILLISECONDS = 60_000;

/** The run that has been waited for longest, and until when, in uptime. */
export function awaitedRun(state: RecordReader, rollout: Rollout): { run: string; until: number } | undefined {
  const { ends, verdicts } = linesOf(state, rollout);
  const [end, verdict] = [
    firstIn(state, [rollout.agent, 'ends'], ends),
    firstIn(state, [rollout.agent, 'verdicts'], verdicts),
  ];
  const first = end && verdict && verdict.since < end.since ? verdict : (end ?? verdict);
  return first && { run: first.run, until: first.since + PATIENCE_MILLISECONDS };
}

function dueOf(state: RecordReader, rollout: Rollout): number | undefined {
  if (lookAtRollout(rollout, countsOf(state, rollout)).verdict === 'rise') return timeOn(state, 'uptime');
  const due = Math.min(phaseEndOf(state, rollout) ?? Infinity, awaitedRun(state, rollout)?.until ?? Infinity);
  return due === Infinity ? undefined : due;
}

export function timeRollout(state: Records, agent: string): void {
  if (state.isView) return;
  const rollout = runningRollout(state, agent);
  if (rollout) setTimerOn('uptime', state, ROLLOUT_TIMER, agent, dueOf(state, rollout));
}

export function timeConversation(state: Records, { settleSeconds }: Rollout, { run, pending, measures }: Unit): void {
  if (state.isView) return;
  const isQuiet = pending === 0 && Object.values(measures).includes('open');
  setTimerOn('uptime', state, QUIET_TIMER, run, isQuiet ? timeOn(state, 'uptime') + settleSeconds * 1000 : undefined);
}

function retime(state: Records, { data }: { data: { agent: string } }): void {
  timeRollout(state, data.agent);
}

export const rolloutTimerFold: Fold<never, State> = {
  RolloutAdvanced: retime,
  AgentPaused: retime,
  AgentResumed: retime,
  AgentReturnedToDryRun: retime,
  RevisionApproved: retime,
  DestructiveToolsAcknowledged: retime,
  ConversationSettled(state, event) {
    setTimerOn('uptime', state, QUIET_TIMER, event.data.run, undefined);
    retime(state, event);
  },
  RolloutEnded(state, { data: { agent } }) {
    setTimerOn('uptime', state, ROLLOUT_TIMER, agent, undefined);
    for (const { id } of [...scanAll(state, timers, [QUIET_TIMER], ({ kind, id }) => [kind, id])])
      if (state.get(evaluations, [id])?.agent === agent) setTimerOn('uptime', state, QUIET_TIMER, id, undefined);
  },
};
