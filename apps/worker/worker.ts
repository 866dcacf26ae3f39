import { type Client, isRefusal } from '#libs/api/client';
import type { Claim, Run } from '#libs/api/routes/runs';
import type { ClaimSource } from '#libs/domain/runs/events';
import { type Executor, HeldRun } from './held-run.js';
import { reliably } from './reliably.js';

const POLL_SECONDS = 20;
const LAST_LOOK_MILLISECONDS = 2000;

export interface WorkerOptions {
  client: Client;
  execute: Executor;
  /** Any agent by default. */
  agents?: string[];
  /** Any source by default. */
  sources?: ClaimSource[];
  /** Only the runs of this trial, which the caller started to execute. */
  trial?: string;
  concurrency: number;
  leaseSeconds?: number;
  onStart?(claim: Claim): void;
  /** `run` is undefined if the run was stopped, passed a limit, or lost its lease. */
  onEnd?(claim: Claim, run: Run | undefined): void;
  /** Once for each spell in which the server cannot be reached. */
  onOutage?(error: unknown): void;
}

/** Claims runs and executes them, so many at once. */
export class Worker {
  private readonly inHand = new Map<HeldRun, Promise<void>>();
  private readonly draining = new AbortController();

  constructor(private readonly options: WorkerOptions) {}

  /** Resolves once it has drained. It drains and rejects if its claims are refused, as for a revoked token. */
  async work(): Promise<void> {
    try {
      while (!this.draining.signal.aborted) {
        const claim = await this.claim();
        if (claim) this.begin(claim);
        if (this.inHand.size >= this.options.concurrency) await Promise.race(this.inHand.values());
      }
    } finally {
      await Promise.all(this.inHand.values());
    }
  }

  /** Claims no more, and lets the runs in hand end. Returns how many those are. */
  drain(): number {
    this.draining.abort();
    return this.inHand.size;
  }

  async giveUp(): Promise<void> {
    await Promise.all([...this.inHand.keys()].map((run) => run.giveUp()));
  }

  private async claim(): Promise<Claim | null> {
    const { client, agents, sources, trial, leaseSeconds } = this.options;
    const asked = { agents, sources, leaseSeconds, waitSeconds: POLL_SECONDS };
    let idempotencyKey: string | undefined;
    let failures = 0;
    try {
      return await reliably(
        this.draining.signal,
        (options) =>
          trial
            ? client.claimTrialRun({ trial, leaseSeconds, waitSeconds: POLL_SECONDS }, options)
            : client.claimRun(asked, ({ idempotencyKey } = options)),
        (error) => failures++ === 0 && this.options.onOutage?.(error),
      );
    } catch (error) {
      if (!this.draining.signal.aborted) throw error;
    }
    if (trial) return null;
    // The poll may have been cut off just as it won a run. Under its key, a claim of nothing is refused only if so.
    const options = { idempotencyKey, signal: AbortSignal.timeout(LAST_LOOK_MILLISECONDS) };
    return client.claimRun({ agents: [] }, options).catch((error: unknown) => {
      const hasWon = isRefusal(error) && error.problem.code === 'idempotency-key-reused';
      return hasWon ? client.claimRun(asked, options) : null;
    });
  }

  private begin(claim: Claim): void {
    const run = new HeldRun(this.options.client, claim);
    this.options.onStart?.(claim);
    const done = run.executeWith(this.options.execute).then((ended) => {
      this.inHand.delete(run);
      this.options.onEnd?.(claim, ended);
    });
    this.inHand.set(run, done);
  }
}
