import { Inject } from '@nestjs/common';
import { noop } from 'rxjs';
import { Refusal } from '#libs/domain/kernel/refusal';
import { finishRound, REVISER_LEASE_SECONDS, REVISING, type RoundResult } from '#libs/domain/proposals/revising';
import { REVISER } from '#libs/domain/proposals/state';
import { heartbeat } from '#libs/domain/runs/leases';
import { findRun, isOpen } from '#libs/domain/runs/state';
import { ModelError } from '#libs/models/model-error';
import { Reading } from '../../platform/content/reading.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { whenOwed } from '../../platform/outbox/outbox.js';
import { isOutage, type ReactorContext } from '../../platform/timers/reactor.js';
import { watchedFor } from '../runs/runs.module.js';
import { lossOf, Rounds } from './round.js';

/** Renews the run's lease while the work goes on, and aborts the work once the run has ended or the workspace closes. */
async function holding<Result>(
  reactor: ReactorContext,
  run: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const { workspace } = reactor;
  const ended = new AbortController();
  let cancelBeat = noop;
  const beatSoon = (): void => {
    cancelBeat = workspace.clock.after((REVISER_LEASE_SECONDS * 1000) / 3, () => {
      beatSoon();
      // If beats keep failing, the lease lapses, and that ends the work.
      reactor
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
function failureOf({ workspace }: ReactorContext, run: string, error: unknown): RoundResult | undefined {
  if (workspace.closing.aborted || isOutage(error) || !isOpen(findRun(workspace.writer.state, run))) return undefined;
  if (error instanceof ModelError || (error instanceof Refusal && error.code === 'content-erased'))
    return { outcome: 'failure', reply: error.message };
  workspace.logger.error({ err: error }, 'the reviser failed');
  return { outcome: 'failure', reply: 'The round failed inside the server, whose own log has the cause.' };
}

@Handlers()
export class Reviser {
  constructor(@Inject(Rounds) private readonly rounds: Rounds) {}

  readonly revise = whenOwed(REVISING, {
    actor: REVISER,
    concurrency: 4,
    attempt: async (reactor, { id, run }) => {
      const reading = new Reading(reactor.workspace.content);
      const result = await holding(reactor, run, (signal) =>
        this.rounds.workOn(reactor, id, run, reading, signal),
      ).catch((error: unknown) => failureOf(reactor, run, error));
      return (context) => {
        const loss = lossOf(reading, context.state);
        return finishRound(context, id, run, loss ? { outcome: 'failure', reply: loss } : result);
      };
    },
  });
}
