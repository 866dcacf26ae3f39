import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Trial, TrialReport } from '#libs/api/routes/trials';
import { unenforcedText } from '#libs/wording/trials';
import { count } from '#libs/wording/words';
import { reliably } from '../../../worker/reliably.js';
import { Worker } from '../../../worker/worker.js';
import { integerFrom, someText } from '../../base/arguments.js';
import type { Context } from '../../base/client-command.js';
import { connectionFailure } from '../../base/connection.js';
import { isProblem } from '../../base/errors.js';
import { withProgress } from '../../base/output/progress.js';
import { yellow } from '../../base/output/style.js';
import { warn } from '../../base/output/terminal.js';
import { stopSignal } from '../../base/stop-signal.js';

export interface Following {
  exec?: string;
  concurrency: number;
  timeout?: number;
}

const WORKER_TIMEOUT_SECONDS = 600;
const POLL_MILLISECONDS = 200;
const LOG_LINE_MILLISECONDS = 10_000;
const CANCEL_MILLISECONDS = 10_000;

export function withFollowingOptions(command: Command): Command {
  return command
    .option('--exec <command>', 'execute the runs here, with a shell line as for `revline worker`', someText)
    .option('--concurrency <n>', 'how many of those at once', integerFrom(1, 1000), 4)
    .option(
      '--timeout <seconds>',
      `how long to wait for a trial (default: ${WORKER_TIMEOUT_SECONDS}, and no limit with --exec)`,
      integerFrom(0, 2_000_000),
    );
}

/** Sees trials through to their reports. From its making, Ctrl-C cancels the trial in hand. */
export class Follower {
  private readonly stopped = new AbortController();
  private readonly namedTools = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly options: Following,
  ) {
    void stopSignal().then(() => this.stopped.abort());
  }

  /** Only a trial that is left to workers outlives the timeout, and then its verdict is null. */
  async follow(trial: Trial): Promise<TrialReport> {
    const { client } = this.context;
    const { exec, timeout = exec ? undefined : WORKER_TIMEOUT_SECONDS } = this.options;
    this.introduce(trial);
    const over = new AbortController();
    const timer = timeout === undefined ? undefined : setTimeout(() => over.abort(), timeout * 1000);
    const worker = exec === undefined ? undefined : await this.workerFor(trial, exec);
    let refusal: Error | undefined;
    const working = worker?.work().catch((error: Error) => {
      if (isProblem(error, 'trial-concluded')) return;
      refusal = error;
      over.abort();
    });
    try {
      const concluded = await this.watch(trial, AbortSignal.any([over.signal, this.stopped.signal]));
      if (!concluded && over.signal.aborted && !refusal) warn(`The timeout of ${timeout} s has passed.`);
      // Before the programs are stopped, or their runs would count as failures of a revision.
      if (!concluded && (worker || this.stopped.signal.aborted))
        await client.cancelTrial({ trial: trial.id }, { signal: AbortSignal.timeout(CANCEL_MILLISECONDS) });
    } finally {
      clearTimeout(timer);
      worker?.drain();
      await worker?.giveUp();
      await working;
    }
    if (refusal) throw refusal;
    return client.getTrialReport({ trial: trial.id });
  }

  private introduce({ id, size, base, candidate, leftOut, unenforced }: Trial): void {
    const unnamed = unenforced.filter((tool) => !this.namedTools.has(tool));
    for (const tool of unnamed) this.namedTools.add(tool);
    if (unnamed.length > 0) warn(`${yellow('unenforced:')} ${unenforcedText(unnamed)}`);
    if (leftOut > 0) warn(`Left out ${count(leftOut, 'run')} whose input was erased.`);
    const sides = `revision ${candidate.revision} against revision ${base.revision}`;
    warn(`Trial ${id}: ${count(size, 'example')} on ${sides}${this.options.exec ? '' : ', for a worker to run'}.`);
  }

  private async workerFor({ id }: Trial, line: string): Promise<Worker> {
    const { program, programEnvironment } = await import('../../../worker/program.js');
    return new Worker({
      client: this.context.client,
      trial: id,
      execute: program(line, programEnvironment(process.env, this.context.connection, [])),
      concurrency: this.options.concurrency,
    });
  }

  /** Shows progress until the trial concludes, through a restart of the server too. False if the signal came first. */
  private watch({ id: trial }: Trial, signal: AbortSignal): Promise<boolean> {
    const { client, connection } = this.context;
    let logged = { round: 0, at: 0 };
    return withProgress('Trying {bar} {value}/{total} runs', async (bar) => {
      try {
        for (;;) {
          let failures = 0;
          const { verdict, progress } = await reliably(
            signal,
            (attempt) => client.getTrial({ trial }, { signal: attempt.signal }),
            (error) => {
              const { message } = connectionFailure(error, connection.url) ?? (error as Error);
              if (failures++ === 0) warn(`${message} The trial goes on once it is back.`);
            },
          );
          if (verdict) return true;
          const { round, settled, planned } = progress;
          bar.update(settled, planned);
          // A CI log has no bar.
          if (!process.stderr.isTTY && (round !== logged.round || Date.now() - logged.at > LOG_LINE_MILLISECONDS)) {
            warn(`Round ${round}: ${settled}/${planned} runs`);
            logged = { round, at: Date.now() };
          }
          await sleep(POLL_MILLISECONDS, undefined, { signal });
        }
      } catch (error) {
        if (signal.aborted) return false;
        throw error;
      }
    });
  }
}
