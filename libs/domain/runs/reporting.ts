import { type Context, type Decision, sealIfGiven } from '../decision.js';
import { Refusal } from '../refusal.js';
import type { RunEnding } from './events.js';
import { findRun, isOpen, type Run } from './state.js';

export function* recordSteps({ seal }: Context, run: Run, steps: unknown[], credits = 0): Decision {
  requireOpen(run);
  if (steps.length === 0 && credits === 0) return;
  yield {
    type: 'RunStepsRecorded',
    data: { run: run.id, agent: run.agent, steps: steps.length, credits },
    seals: { steps: seal(steps) },
  };
}

export function* finish(context: Context, run: Run, outcome: 'completed' | 'failed', output: unknown): Decision {
  if (run.status === outcome) return;
  requireOpen(run);
  yield* end(context, run, outcome, output);
}

export function* interrupt(context: Context, id: string): Decision {
  const run = findRun(context.state, id);
  if (run.status === 'interrupted') return;
  if (!isOpen(run))
    throw new Refusal('run-ended', `Run ${id} has already ended as ${run.status}, so there is nothing to interrupt.`);
  yield* end(context, run, 'interrupted');
}

function* end(context: Context, run: Run, outcome: RunEnding, output?: unknown): Decision {
  yield {
    type: 'RunFinished',
    data: { run: run.id, agent: run.agent, revision: run.pin?.revision ?? null, outcome },
    seals: { output: sealIfGiven(context, output) },
  };
}

function requireOpen(run: Run): void {
  if (isOpen(run)) return;
  throw new Refusal(
    'lease-lost',
    `Run ${run.id} has ended as ${run.status}, and takes no more reports. Stop working on it.`,
  );
}
