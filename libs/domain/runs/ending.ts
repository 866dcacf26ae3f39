import { type Caller, requirePermission } from '../access/caller.js';
import { pause } from '../agents/decisions.js';
import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { type Action, actionIf, Refusal } from '../kernel/refusal.js';
import { recorded } from '../kernel/state.js';
import { isDue } from '../kernel/timers.js';
import { raiseAlerts } from '../notices/decisions.js';
import { voidApprovals } from './approval-waits.js';
import type { EndReason, FailureCause, PricedUsage, RunEnding } from './events.js';
import { openLeases } from './in-flight.js';
import { type CaseWish, settleCase } from './settling-cases.js';
import { findRun, isOpen, isProduction, type Run, runs } from './state.js';
import { PATIENCE_TIMER, waitingRuns } from './waiting.js';

export interface Ending {
  outcome: RunEnding;
  reason?: EndReason;
  cause?: FailureCause;
  output?: unknown;
  usage?: PricedUsage[];
  case?: CaseWish;
}

/** Every ending of an open run goes through here, so that what follows from one is in the same commit. */
export function* end(context: Context, run: Run, ending: Ending): Decision {
  const { outcome, reason, cause, output, usage, case: wish } = ending;
  yield* voidApprovals(run);
  yield {
    type: 'RunFinished',
    data: { run: run.id, agent: run.agent, revision: run.pin?.revision ?? null, outcome, reason, cause, usage },
    seals: { output: sealIfGiven(context, output) },
  };
  yield* settleCase(context, run, outcome, wish);
  if (outcome === 'failed' && isProduction(run)) yield* raiseAlerts(context, run);
}

export function* interrupt(context: Context, id: string): Decision {
  const run = findRun(context.state, id);
  if (run.status === 'interrupted') return;
  requireInterruptible(run);
  yield* end(context, run, { outcome: 'interrupted' });
}

function requireInterruptible(run: Run): void {
  if (isOpen(run)) return;
  throw new Refusal('run-ended', `Run ${run.id} has already ended as ${run.status}, so there is nothing to interrupt.`);
}

/** An editor interrupts only their own tests. */
export function requireMayInterrupt(caller: Caller, { source, requestedBy }: Run): void {
  requirePermission(caller, source === 'test' && requestedBy === caller.name ? 'edit' : 'operate');
}

export function interruptingAction(caller: Caller, run: Run): Action {
  return actionIf(
    () => requireMayInterrupt(caller, run),
    () => requireInterruptible(run),
  );
}

export function* stop(context: Context, agent: string): Decision {
  const { state } = context;
  const { paused } = findAgent(state, agent);
  const inFlight = openLeases(state, agent);
  if (paused && inFlight.length === 0) return;
  yield { type: 'AgentStopped', data: { agent, interrupted: inFlight.length } };
  yield* pause(context, agent);
  for (const { run } of inFlight)
    yield* end(context, findRun(state, run), { outcome: 'interrupted', reason: 'stopped' });
}

/** Keeps a commit small. The lane's timer is still due after it, which brings the next. */
const EXPIRED_AT_ONCE = 500;

export function* expireOverdue(context: Context, lane: string): Decision {
  const { state } = context;
  for (let count = 0; count < EXPIRED_AT_ONCE; count++) {
    const first = waitingRuns.next(state, lane);
    if (!first || !isDue(context, PATIENCE_TIMER, lane)) return;
    yield* end(context, recorded(state, runs, [first.id]), { outcome: 'expired', reason: 'out-of-patience' });
  }
}
