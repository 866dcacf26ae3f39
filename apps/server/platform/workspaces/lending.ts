import { availableParallelism } from 'node:os';
import { auditTime, exhaustMap, filter, map, pairwise, startWith, type Subscription, tap } from 'rxjs';
import type { ProjectionRunner, RunnerOptions } from '#libs/projection-runner/runner';
import { ThreadLoan } from './thread-loan.js';

/** Fewer events are taken in before a thread would have started. */
export const FAR_BEHIND = 20_000;
/** In a second. Below it, views take a few hundredths of the main thread. */
export const BUSY_EVENTS = 2000;
/** A thread takes a third of a second to start, so it stays through a pause. */
const LINGER_MILLISECONDS = 30_000;
/** Nobody reads a view that is far behind, so its transactions can be long. */
const MOST_UNSAVED = { farBehind: 50_000, busy: 10_000 };
const SAMPLED_EVENTS = 200;
/** More would finish before the write state, which the main thread replays, and each takes over 100 MB. */
const THREADS_OF_A_REBUILD = 2;

/** For all workspaces together. One that finds none free works on the main thread, and so waits for no other. */
let freeThreads = Math.max(1, Math.min(availableParallelism() - 1, 4));

/** Moves a workspace's views to worker threads: those that open far behind, and those that a flood of events keeps busy. */
export class Lending {
  private readonly closing = new AbortController();
  private readonly loans = new Set<Promise<void>>();
  private readonly watching: Subscription;
  private busyAt = -Infinity;

  constructor(
    private readonly runners: ProjectionRunner[],
    private readonly options: RunnerOptions,
  ) {
    const { tail, readyAt } = options;
    const behind = runners.filter((runner) => readyAt - runner.length >= FAR_BEHIND);
    const threads = Math.min(freeThreads, THREADS_OF_A_REBUILD, behind.length);
    for (let thread = 0; thread < threads; thread++) {
      const share = behind.filter((_, index) => index % threads === thread);
      this.onThread(share, (loan) => loan.write(share, MOST_UNSAVED.farBehind, () => false));
    }
    this.watching = tail.length$
      .pipe(
        auditTime(1000),
        map((length) => Math.max(length, readyAt)),
        startWith(readyAt),
        pairwise(),
        filter(([before, length]) => length - before >= BUSY_EVENTS),
        tap(() => (this.busyAt = performance.now())),
        exhaustMap(() => this.lendBusyViews()),
      )
      .subscribe();
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.watching.unsubscribe();
    await Promise.all(this.loans);
  }

  /** A view that the flood leaves alone stays here, where its queries wait for no thread. */
  private async lendBusyViews(): Promise<void> {
    const { tail } = this.options;
    const sample = await tail.read(tail.length - SAMPLED_EVENTS).catch(() => []);
    const busy = this.runners.filter(
      ({ projection, isLendable }) =>
        isLendable && sample.filter(({ event }) => projection.follows(event.type)).length > SAMPLED_EVENTS / 4,
    );
    if (busy.length === 0 || freeThreads === 0 || this.closing.signal.aborted) return;
    const started = this.onThread(busy, async (loan) => {
      await loan.loaded();
      await loan.write(busy, MOST_UNSAVED.busy, () => performance.now() - this.busyAt < LINGER_MILLISECONDS);
    });
    // Until then they look free, and would get a second thread.
    await started?.loaded();
  }

  /** Undefined if no thread could start, as under a container's limit on processes. */
  private onThread(views: ProjectionRunner[], work: (loan: ThreadLoan) => Promise<void>): ThreadLoan | undefined {
    let loan: ThreadLoan;
    try {
      loan = new ThreadLoan(this.options, this.closing.signal);
    } catch (error) {
      this.options.onError(error, views.map(({ projection }) => projection.name).join());
      return undefined;
    }
    freeThreads--;
    const ended: Promise<void> = work(loan).finally(() => {
      freeThreads++;
      this.loans.delete(ended);
    });
    this.loans.add(ended);
    return loan;
  }
}
