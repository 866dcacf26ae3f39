import type { Context, Decision } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import { isDue } from '../kernel/timers.js';
import { end, type Ending } from './ending.js';
import type { EndReason, PricedUsage } from './events.js';
import { DEADLINE_TIMER, limitsOf, pinnedManifest } from './in-flight.js';
import { findRun, isOpen, type Run } from './state.js';
import { noteTelling, type Telling } from './told-calls.js';

/** What a report adds is kept even where it takes the run past a limit, since it has happened. */
export function* recordSteps(
  context: Context,
  run: Run,
  steps: unknown[],
  credits = 0,
  usage?: PricedUsage[],
  telling?: Telling,
): Decision {
  requireOpen(run);
  if (steps.length === 0 && credits === 0 && !usage?.length) return;
  const told = telling && noteTelling(context.state, pinnedManifest(context.state, run), telling, 'claimed');
  yield {
    type: 'RunStepsRecorded',
    data: { run: run.id, agent: run.agent, steps: steps.length, credits, usage, ...told },
    seals: { steps: context.seal(steps) },
  };
  yield* enforceLimits(context, run.id);
}

export function* finish(context: Context, run: Run, report: Omit<Ending, 'reason'>): Decision {
  if (run.status === report.outcome && run.reason === undefined) return;
  requireOpen(run);
  const reason = limitPassed(context, run);
  yield* end(context, run, reason ? { outcome: 'failed', reason, output: report.output, usage: report.usage } : report);
}

export function* enforceLimits(context: Context, id: string): Decision {
  const run = findRun(context.state, id);
  const reason = isOpen(run) && limitPassed(context, run);
  if (reason) yield* end(context, run, { outcome: 'failed', reason });
}

/** Sums of fractions drift: three reports of 0.1 credits are not past a limit of 0.3. */
const CREDIT_TOLERANCE = 1 + 1e-9;

function limitPassed(context: Context, run: Run): EndReason | undefined {
  const { steps = Infinity, credits = Infinity } = limitsOf(context.state, run);
  if (run.steps > steps) return 'limit-steps';
  if (run.credits > credits * CREDIT_TOLERANCE) return 'limit-credits';
  return isDue(context, DEADLINE_TIMER, run.id) ? 'limit-seconds' : undefined;
}

export function requireOpen(run: Run): void {
  if (isOpen(run)) return;
  const why = run.reason ? ` (${run.reason})` : '';
  throw new Refusal(
    'lease-lost',
    `Run ${run.id} has ended as ${run.status}${why}, and takes no more reports. Stop working on it.`,
  );
}
