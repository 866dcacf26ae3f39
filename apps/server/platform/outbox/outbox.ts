import type { Context, Decision } from '#libs/domain/kernel/decision';
import { claimAttempt, type RetryPolicy } from '#libs/domain/outbox/decisions';
import { type Reactor, type ReactorContext, runThroughOutages } from '../timers/reactor.js';
import { whenDue } from '../timers/when-due.js';

/** Records what came of an attempt. It may run twice, or after another node has settled the work. */
export type Outcome = (context: Context) => Decision;

interface SideEffect<Claim> {
  actor: `@${string}`;
  concurrency: number;
  attempt(reactor: ReactorContext, claim: Claim): Promise<Outcome>;
  /** For an attempt that throws, or whose outcome is refused. Without it, the claim runs out. */
  failed?(reactor: ReactorContext, claim: Claim, error: unknown): Outcome;
}

/** Claims what is due in an outbox, does it, and records the outcome. */
export function whenOwed<Claim>(policy: RetryPolicy<Claim>, effect: SideEffect<Claim>): Reactor {
  const { actor, concurrency } = effect;
  return whenDue({
    kind: policy.outbox.name,
    concurrency,
    async perform(reactor, { id }) {
      const claim = policy.claim
        ? await reactor.run(actor, (context) => claimAttempt(context, policy, id))
        : (id as Claim);
      if (claim === undefined) return;
      const record = (outcome: Outcome): Promise<void> => runThroughOutages(reactor, actor, outcome);
      try {
        await record(await effect.attempt(reactor, claim));
      } catch (error) {
        if (!effect.failed) throw error;
        await record(effect.failed(reactor, claim, error));
      }
    },
  });
}
