import { describeExcess } from '#libs/statistics/rollout';
import { type Caller, requirePermission } from '../access/caller.js';
import type { Context, Decision } from '../kernel/decision.js';
import { timeOn } from '../kernel/log-clock.js';
import { type Action, actionIf, Refusal } from '../kernel/refusal.js';
import { type RecordReader } from '../kernel/state.js';
import { findRevision } from '../revisions/state.js';
import { requireCleared, switchToDraft } from './activation.js';
import { endRollout } from './candidacy.js';
import { lookAtRollout, phaseEndOf } from './rollout-standing.js';
import { countsOf, findRollout, type Rollout, runningRollout } from './rollout-state.js';
import { awaitedRun, quietConversation } from './rollout-timers.js';

/** Keeps one commit small. The rollout's timer stays due for the rest. */
const STEPS_AT_ONCE = 500;

/** What the caller saw, so that a command meets no later rollout or phase. */
export interface Seen {
  revision?: number;
  phase?: number;
}

function requireRunning({ agent, candidate, end }: Rollout): void {
  if (!end) return;
  throw new Refusal(
    'rollout-ended',
    `The rollout of revision ${candidate} of "${agent}" was ${end.status} by ${end.by} at ${end.at}. Roll back, or start another from a draft.`,
  );
}

function requireCompletable(state: RecordReader, rollout: Rollout): void {
  requireRunning(rollout);
  requireCleared(state, findRevision(state, rollout.agent, rollout.candidate));
}

/** After the last phase, that activates the candidate. */
export function* advanceRollout(context: Context, agent: string, { revision, phase: seen }: Seen = {}): Decision {
  const rollout = findRollout(context.state, agent, revision);
  const { id, candidate, phases, began, end } = rollout;
  if (seen !== undefined && (seen < began.length || end?.status === 'completed')) return;
  requireCompletable(context.state, rollout);
  const next = phases[began.length];
  if (!next) return yield* completeRollout(context, agent, { revision });
  const data = { agent, rollout: id, revision: candidate, phase: began.length + 1, percent: next.percent };
  yield { type: 'RolloutAdvanced', data };
}

export function* completeRollout(context: Context, agent: string, { revision }: Seen = {}): Decision {
  const rollout = findRollout(context.state, agent, revision);
  if (rollout.end?.status === 'completed') return;
  requireCompletable(context.state, rollout);
  yield* switchToDraft(context, findRevision(context.state, agent, rollout.candidate), {});
}

export function* stopRollout(
  context: Context,
  agent: string,
  { revision, reason }: Seen & { reason?: string } = {},
): Decision {
  const rollout = findRollout(context.state, agent, revision);
  if (rollout.end?.status === 'stopped') return;
  requireRunning(rollout);
  yield* endRollout(context, agent, 'stopped', { reason });
}

export function rolloutActions(
  state: RecordReader,
  caller: Caller,
  rollout: Rollout,
): Record<'advance' | 'complete' | 'stop', Action> {
  const operates = (): void => requirePermission(caller, 'operate');
  const complete = actionIf(operates, () => requireCompletable(state, rollout));
  return { advance: complete, complete, stop: actionIf(operates, () => requireRunning(rollout)) };
}

/** Stops on clear evidence, passes over runs that have waited too long, settles conversations, and ends a phase. */
export function* steer(context: Context, agent: string): Decision {
  const { state } = context;
  const uptime = timeOn(state, 'uptime', context.now);
  for (let step = 0; step < STEPS_AT_ONCE; step++) {
    const rollout = runningRollout(state, agent);
    if (!rollout) return;
    const look = lookAtRollout(rollout, countsOf(state, rollout));
    if (look.verdict === 'rise') {
      const { evidence } = look;
      return yield* endRollout(context, agent, 'stopped', { evidence, reason: describeExcess(evidence) });
    }
    const [awaited, quiet] = [awaitedRun(state, rollout), quietConversation(state, rollout)];
    if (awaited && awaited.until <= uptime)
      yield { type: 'RolloutPassedOver', data: { agent, rollout: rollout.id, run: awaited.run } };
    else if (quiet && quiet.until <= uptime)
      yield { type: 'ConversationSettled', data: { agent, rollout: rollout.id, run: quiet.run } };
    else if ((phaseEndOf(state, rollout) ?? Infinity) <= uptime) yield* advanceRollout(context, agent);
    else return;
  }
}
