import { noop } from 'rxjs';
import { REVISING_TIMER } from '#libs/domain/proposals/fold';
import { claimRound, finishRound, REVISER_LEASE_SECONDS, type RoundResult } from '#libs/domain/proposals/revising';
import { REVISER } from '#libs/domain/proposals/state';
import { Refusal } from '#libs/domain/refusal';
import { heartbeat } from '#libs/domain/runs/leases';
import { findRun, isOpen } from '#libs/domain/runs/state';
import { ModelError } from '#libs/models/model-error';
import { Reading } from '../content/reading.js';
import type { Reactor, Site } from '../reactors/reactor.js';
import { isOutage, runThroughOutages } from '../reactors/retries.js';
import { whenDue } from '../reactors/timer-reactor.js';
import { watchedFor } from '../scheduler/lease-watch.js';
import { lossOf, workOnRound } from './round.js';

/** Renews the run's lease while the work goes on, and aborts the work once the run has ended or the workspace closes. */
async function holding<Result>(
  site: Site,
  run: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { workspace, deployment } = site;
  const ended = new AbortController();
  let cancelBeat = noop;
  const beatSoon = (): void => {
    cancelBeat = deployment.parts.clock.after((REVISER_LEASE_SECONDS * 1000) / 3, () => {
      beatSoon();
      // If beats keep failing, the lease lapses, and that ends the work.
      site
        .run(REVISER, (context) =>
          heartbeat(context, findRun(context.state, run), (lease) => watchedFor(workspace, lease)),
        )
        .catch(noop);
    });
  };
  beatSoon();
  const subscription = workspace.tail.length$.subscribe(() => {
    // A throw here would end the process, and the state cannot be read while it is being mended.
    if (!workspace.writer.isSuspect() && !isOpen(findRun(workspace.writer.state, run))) ended.abort();
  });
  try {
    return await work(AbortSignal.any([ended.signal, workspace.closing]));
  } finally {
    cancelBeat();
    subscription.unsubscribe();
  }
}

/** Undefined where the round is not to blame, and is to be taken up again. */
function failureOf({ workspace, deployment }: Site, run: string, error: unknown): RoundResult | undefined {
  if (workspace.closing.aborted || isOutage(error) || !isOpen(findRun(workspace.writer.state, run))) return undefined;
  if (error instanceof ModelError || (error instanceof Refusal && error.code === 'content-erased'))
    return { outcome: 'failure', reply: error.message };
  deployment.parts.logger.error({ err: error, workspace: workspace.name }, 'the reviser failed');
  return { outcome: 'failure', reply: 'The round failed inside the server, whose own log has the cause.' };
}

export const reviser: Reactor = whenDue({
  kind: REVISING_TIMER,
  concurrency: 4,
  async perform(site, { id }) {
    const run = await site.run(REVISER, (context) => claimRound(context, id));
    if (run === undefined) return;
    const reading = new Reading(site.workspace.content);
    const result = await holding(site, run, (signal) => workOnRound(site, id, run, reading, signal)).catch(
      (error: unknown) => failureOf(site, run, error),
    );
    await runThroughOutages(site, REVISER, (context) => {
      const loss = lossOf(reading, context.state);
      return finishRound(context, id, run, loss ? { outcome: 'failure', reply: loss } : result);
    });
  },
});
