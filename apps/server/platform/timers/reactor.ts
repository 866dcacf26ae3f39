import { pause } from '#libs/clock/clock';
import type { Decision } from '#libs/domain/kernel/decision';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { CommandContext, SystemContext } from '../bus/endpoint.js';

/** Where a reactor works. */
export type ReactorContext = SystemContext;

/**
 * Background work for one workspace. It resolves once `workspace.closing` has aborted and it has wound down.
 * A closed workspace is opened again by a request or for a timer in its due index, so all that the log owes needs one.
 */
export class Reactor {
  constructor(readonly work: (reactor: ReactorContext) => Promise<void>) {}
}

const RETRY_MILLISECONDS = 1000;

/** A failure of the store, which says nothing about the work. */
export function isOutage(error: unknown): boolean {
  return error instanceof Refusal && ['store-unavailable', 'outcome-unknown', 'overloaded'].includes(error.code);
}

/**
 * For a result that only this node knows, such as a tool's reply: `run`, tried until the store is back or the
 * workspace closes. The decision must be safe to run twice.
 */
export async function runThroughOutages<Outcome>(
  { run, workspace: { clock, closing } }: ReactorContext,
  actor: `@${string}`,
  decide: (context: CommandContext) => Decision<Outcome>,
): Promise<Outcome> {
  for (;;) {
    try {
      return await run(actor, decide);
    } catch (error) {
      if (closing.aborted || !isOutage(error)) throw error;
    }
    await pause(clock, RETRY_MILLISECONDS, closing);
  }
}
