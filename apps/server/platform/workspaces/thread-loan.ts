import { on } from 'node:events';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { DamagedLogError } from '#libs/event-log/format';
import { PACKAGE_ROOT } from '#libs/package/manifest';
import {
  GATHER_MILLISECONDS,
  type Loan,
  type ProjectionRunner,
  type RunnerOptions,
} from '#libs/projection-runner/runner';

/** A thread answers each but the last, in order. Entries hold no raw line feed, and one string crosses faster than many. */
export type Order =
  | { do: 'load' | 'end' }
  | { do: 'open'; files: Record<string, string>; mostUnsaved: number }
  | { do: 'take'; from: number; lines: string }
  | { do: 'commit'; view: string };

/** No fewer than the write state takes in a turn of the event loop, so that its pace does not set the thread's. */
export const THREAD_BATCH = 1024;
/** The main thread may be busy for a while, and the other must not run dry meanwhile. */
const BATCHES_IN_FLIGHT = 4;
/** Half the default, which saves 25 MB at no cost in time. */
const HEAP = { maxYoungGenerationSizeMb: 24 };
/** A thread loads only JavaScript, so this is the built file even where the caller runs from source. */
const THREAD_FILE = join(PACKAGE_ROOT, 'dist/apps/server/platform/workspaces/view-thread.js');

/** A worker thread that writes some of a workspace's views. What it leaves undone, for any cause, they do as usual. */
export class ThreadLoan implements Loan {
  length = 0;
  private sent = 0;
  private sending: Promise<void> | undefined;
  private readonly inFlight: Promise<void>[] = [];
  private failure: unknown;
  private isOver = false;
  private readonly worker = new Worker(THREAD_FILE, { resourceLimits: HEAP }).on('error', (error) => this.fail(error));
  private readonly replies = on(this.worker, 'message', { close: ['exit'] });
  readonly ended = new Promise<void>((resolve) => this.worker.once('exit', () => resolve()));

  constructor(
    private readonly options: RunnerOptions,
    private readonly closing: AbortSignal,
  ) {}

  /** Resolves once the thread can begin, which takes long enough that a query should not wait for it. */
  loaded(): Promise<void> {
    return this.ask({ do: 'load' });
  }

  /** Takes these views over until they have caught up and `isWanted` is false. It resolves once it has let go of them. */
  async write(runners: ProjectionRunner[], mostUnsaved: number, isWanted: () => boolean): Promise<void> {
    const { tail, readyAt, onError } = this.options;
    const lent = this.isOver ? [] : runners.filter((runner) => runner.lend(this));
    const files = Object.fromEntries(lent.map(({ projection, path }) => [projection.name, path]));
    this.length = this.sent = Math.min(...lent.map((runner) => runner.length));
    void this.ask({ do: 'open', files, mostUnsaved });
    while (lent.length > 0 && (await this.sendUpTo(Math.max(readyAt, tail.length))) && isWanted())
      await sleep(GATHER_MILLISECONDS);
    this.isOver = true;
    // Not `terminate`, which could catch it inside SQLite.
    this.worker.postMessage({ do: 'end' } satisfies Order);
    await this.ended;
    if (this.failure !== undefined) onError(this.failure, Object.keys(files).join());
  }

  async commit(view: string, position: number): Promise<void> {
    if (await this.sendUpTo(position + 1)) await this.ask({ do: 'commit', view });
    if (!this.goesOn()) await this.ended;
  }

  private goesOn(): boolean {
    return !this.isOver && !this.closing.aborted;
  }

  private fail(error: unknown): void {
    this.failure ??= error;
    this.isOver = true;
  }

  /** It also resolves if the thread has died, whose listener has then noted why. */
  private async ask(order: Order): Promise<void> {
    this.worker.postMessage(order);
    await this.replies.next().catch(() => undefined);
  }

  /** Says whether the loan goes on. */
  private async sendUpTo(length: number): Promise<boolean> {
    while (this.sent < length && this.goesOn()) {
      await (this.sending ??= this.sendBatch()
        .catch((error: unknown) => this.fail(error))
        .finally(() => (this.sending = undefined)));
    }
    return this.goesOn();
  }

  private async sendBatch(): Promise<void> {
    const { tail, readyAt } = this.options;
    if (this.inFlight.length >= BATCHES_IN_FLIGHT) await this.inFlight.shift();
    const from = this.sent;
    const most = Math.min(THREAD_BATCH, Math.max(readyAt, tail.length) - from);
    const kept = from < tail.length ? tail.keptFrom(from)?.slice(0, most) : undefined;
    // A long catch-up lets other work in between its batches.
    if (!kept) await nextTurn();
    const texts = kept?.map(({ text }) => text) ?? (await tail.log.read(from, most));
    if (texts.length === 0) throw new DamagedLogError(from);
    const reached = (this.sent += texts.length);
    const taken = this.ask({ do: 'take', from, lines: texts.join('\n') });
    this.inFlight.push(taken.then(() => void (this.length = this.failure === undefined ? reached : this.length)));
  }
}
