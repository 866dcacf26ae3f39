import { setTimeout as sleep } from 'node:timers/promises';
import { type CallOptions, type Client, isRefusal } from '#libs/api/client';
import type { Claim, Run } from '#libs/api/routes/runs';
import { LIMITS } from '#libs/configuration/limits';
import type { Usage } from '#libs/domain/runs/events';
import { ModelError } from '#libs/models/model-error';
import { reliably } from './reliably.js';

/** However long the lease, so that a run that is told to stop soon hears it. */
const LONGEST_HEARTBEAT_MILLISECONDS = 2000;
const LAST_WORD_MILLISECONDS = 2000;

export interface Ending {
  outcome: 'completed' | 'failed';
  output: string;
  cause?: 'provider';
}

/** Executes a run. A throw fails it, with the error's message as its output. */
export type Executor = (run: HeldRun) => Promise<Ending>;

/** A claimed run, whose lease is renewed until it ends. */
export class HeldRun {
  private readonly over = new AbortController();
  private readonly held: { run: string; lease: string };

  constructor(
    readonly client: Client,
    readonly claim: Claim,
  ) {
    this.held = { run: claim.id, lease: claim.lease };
  }

  /** Aborts when the work must stop: the server has ended the run, or the worker gives it up. */
  get signal(): AbortSignal {
    return this.over.signal;
  }

  async record(step: object, used?: { credits: number; usage?: Usage }): Promise<void> {
    const report = { ...this.held, steps: [step], ...used };
    const run = await reliably(this.signal, (options) => this.client.recordSteps(report, options));
    if (run.finishedAt !== null) this.over.abort();
  }

  /** Gives the run as it ended, or undefined if it was not this worker that ended it. */
  async executeWith(execute: Executor): Promise<Run | undefined> {
    const beating = this.beat();
    try {
      const ending = await execute(this).catch(failureBy);
      const report = { ...this.held, ...fitted(ending) };
      return await reliably(this.signal, (options) => this.client.finishRun(report, options));
    } catch (error) {
      if (this.signal.aborted || isRefusal(error)) return undefined;
      throw error;
    } finally {
      this.over.abort();
      await beating;
    }
  }

  /** One attempt to say so, which spares the run's slot the wait for its lease to lapse. */
  async giveUp(): Promise<void> {
    this.over.abort();
    const report = { ...this.held, ...failure('The worker was stopped before the run had ended.') };
    await this.client.finishRun(report, { signal: AbortSignal.timeout(LAST_WORD_MILLISECONDS) }).catch(() => undefined);
  }

  private async beat(): Promise<void> {
    const { signal } = this;
    const interval = Math.min(this.claim.leaseSeconds * 250, LONGEST_HEARTBEAT_MILLISECONDS);
    // One that is stuck on a dead connection must leave time for another.
    const inTime = (attempt: AbortSignal): CallOptions => ({
      signal: AbortSignal.any([attempt, AbortSignal.timeout(Math.ceil(this.claim.leaseSeconds * 500))]),
    });
    try {
      for (let stop = false; !stop;) {
        await sleep(interval, undefined, { signal });
        ({ stop } = await reliably(signal, (attempt) => this.client.heartbeat(this.held, inTime(attempt.signal))));
      }
    } catch (error) {
      if (!signal.aborted && !isRefusal(error)) throw error;
    }
    this.over.abort();
  }
}

export function failure(output: string): Ending {
  return { outcome: 'failed', output };
}

function failureBy(error: unknown): Ending {
  const status = (error instanceof ModelError && error.status) || 0;
  return { ...failure((error as Error).message), ...((status === 429 || status >= 500) && { cause: 'provider' }) };
}

export const OUTPUT_TOO_LARGE = failure(`The output is larger than the limit of ${LIMITS.valueBytes / 1024} KiB.`);

function fitted({ output, ...rest }: Ending): Ending {
  const text = output.toWellFormed();
  return Buffer.byteLength(JSON.stringify(text)) <= LIMITS.valueBytes ? { ...rest, output: text } : OUTPUT_TOO_LARGE;
}
