import type { Context, Decision } from '#libs/domain/kernel/decision';
import { lastErasureIn } from '#libs/domain/kernel/erased';
import type { SystemContext } from '../../platform/bus/endpoint.js';

/** How long an erasure waits for the store. */
export const CLEARING_MILLISECONDS = 5000;
/** A commit of so many keeps other commands waiting only briefly. */
export const RUNS_AT_ONCE = 250;

/** Records one step of a long erasure, once the one before it is cleared from the store, and clears it. */
export async function commitErasure<Outcome>(
  { workspace: { writer, erasures }, run }: SystemContext,
  decide: (context: Context) => Decision<Outcome>,
): Promise<Outcome> {
  for (;;) {
    const cleared = lastErasureIn(writer.state);
    await erasures.clear(CLEARING_MILLISECONDS);
    let decided: { outcome: Outcome } | undefined;
    await run('@erasure', function* (context) {
      decided = lastErasureIn(context.state) === cleared ? { outcome: yield* decide(context) } : undefined;
    });
    if (!decided) continue;
    await erasures.clear(CLEARING_MILLISECONDS);
    return decided.outcome;
  }
}
