import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { EventLog } from '#libs/event-log/event-log';
import { scanLog } from '#libs/event-log/scan';
import { PACKAGE_ROOT } from '#libs/package/manifest';
import type { Backfill, ProjectionRunner, RunnerOptions } from '#libs/projection-runner/runner';

/** The file of each view that a thread fills, by the view's name. */
export type Assignment = Record<string, string>;

export interface Batch {
  from: number;
  /** Entries, which hold no raw line feed. One string crosses to a thread much faster than many. */
  lines: string;
}

/** Fewer events are taken in before a thread would have started. */
export const FAR_BEHIND = 20_000;
/** More than the write state takes in a turn of the event loop, so that its pace does not set the threads'. */
export const BACKFILL_BATCH = 2000;
/** The main thread may be busy for a while, and the thread must not run dry meanwhile. */
const EVENTS_IN_FLIGHT = 4 * BACKFILL_BATCH;
/** A thread loads only JavaScript, so this is the built file even where the caller runs from source. */
const THREAD_FILE = join(PACKAGE_ROOT, 'dist/apps/server/platform/workspaces/backfill-thread.js');

/** For all workspaces together. One that finds none free catches up on the main thread, and so waits for no other. */
let freeThreads = Math.min(availableParallelism(), 4);

/**
 * Brings views that are far behind up to `readyAt` on threads of their own, while the main one replays the write
 * state and serves. Whatever a thread leaves undone, for any cause, the view then does as usual.
 */
export function backfill(runners: ProjectionRunner[], options: RunnerOptions, closing: AbortSignal): void {
  const { tail, readyAt, onError } = options;
  const behind = runners.filter((runner) => readyAt - runner.length >= FAR_BEHIND);
  const threads = Math.min(freeThreads, behind.length);
  freeThreads -= threads;
  for (let thread = 0; thread < threads; thread++) {
    const share = behind.filter((_, index) => index % threads === thread);
    const files = Object.fromEntries(share.map(({ projection, path }) => [projection.name, path]));
    const from = Math.min(...share.map((runner) => runner.length));
    const follow = async (): Promise<void> => {
      for await (const reached of fill(files, tail.log, from, readyAt, closing)) progress.length = reached;
    };
    const ended = follow()
      .catch((error: unknown) => onError(error, Object.keys(files).join()))
      .finally(() => freeThreads++);
    const progress: Backfill = { length: from, ended };
    for (const runner of share) runner.waitFor(progress);
  }
}

/** Yields how far the thread has come. It ends only once the thread has let go of the files. */
async function* fill(
  files: Assignment,
  log: EventLog,
  from: number,
  to: number,
  closing: AbortSignal,
): AsyncGenerator<number, void> {
  const worker = new Worker(THREAD_FILE, { workerData: files });
  const exited = new Promise((resolve) => worker.once('exit', resolve));
  let failure: Error | undefined;
  worker.on('error', (error) => (failure = error));
  const reports = on(worker, 'message') as AsyncIterator<[number], [number]>;
  try {
    let [sent, reached] = [from, from];
    for await (const texts of scanLog(log, from, to, BACKFILL_BATCH)) {
      if (closing.aborted) break;
      worker.postMessage({ from: sent, lines: texts.join('\n') } satisfies Batch);
      sent += texts.length;
      while (sent - reached > (sent === to ? 0 : EVENTS_IN_FLIGHT)) yield (reached = (await reports.next()).value[0]);
    }
  } finally {
    // Not `terminate`, which could catch it inside SQLite.
    worker.postMessage('end');
    await exited;
  }
  if (failure) throw failure;
}
