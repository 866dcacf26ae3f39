import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type Fault, faultAt } from '#libs/configuration/faults';
import type { Check, Criterion } from '#libs/configuration/schema';
import { Slots } from '#libs/models/slots';
import { PACKAGE_ROOT } from '#libs/package/manifest';
import { type Finding, findPlain, isPlain, type PlainCheck, type Subject, textOf } from './plain.js';

export interface Job {
  checks: Check[];
  subject: Subject;
}

/** A workspace's turn in each pool. Its jobs that still wait when it closes are given up. */
export class CheckTurns {
  readonly judging = new Slots(1);
  readonly saving = new Slots(1);

  constructor(readonly workspace: { closing: AbortSignal }) {}
}

export type Result = Finding | { error: string };

/** A thread loads only JavaScript, so this is the built file even where the caller runs from source. */
const THREAD_FILE = join(PACKAGE_ROOT, 'dist/libs/checks/thread.js');
export const THREAD_MEMORY_MIB = 256;
const THREADS = 3;
/** Up to so many characters to search and to search for, a job costs about what sending it to a thread does. */
const SMALL_JOB = 10_000;

function isSmall(checks: PlainCheck[], { output }: Subject): boolean {
  const { length } = textOf(output);
  return checks.reduce((sum, check) => sum + ('text' in check ? length + check.text.length : 0), 0) <= SMALL_JOB;
}

function resultOf(check: PlainCheck, subject: Subject): Result {
  try {
    return findPlain(check, subject);
  } catch (error) {
    return { error: (error as Error).message };
  }
}

/** A few threads, started as they are needed. A workspace holds one at a time, so its slow checks delay only its own. */
class Pool {
  private readonly idle: Worker[] = [];
  private readonly threads = new Slots(THREADS);
  private readonly running = new Set<Promise<Result[]>>();

  run(turn: Slots, closing: AbortSignal, job: Job): Promise<Result[]> {
    const results = turn.run(closing, () => this.threads.run(closing, () => this.exchange(job)));
    this.running.add(results);
    return results.finally(() => this.running.delete(results));
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.running);
    await Promise.all(this.idle.splice(0).map((worker) => worker.terminate()));
  }

  private async exchange(job: Job): Promise<Result[]> {
    const worker =
      this.idle.pop() ?? new Worker(THREAD_FILE, { resourceLimits: { maxOldGenerationSizeMb: THREAD_MEMORY_MIB } });
    try {
      worker.ref();
      worker.postMessage(job);
      const [results] = (await once(worker, 'message')) as [Result[]];
      // An idle thread must not keep the process alive, even after a stop that failed half way.
      worker.unref();
      this.idle.push(worker);
      return results;
    } catch (error) {
      await worker.terminate();
      if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      return job.checks.map(() => ({ error: `The checks need more than the limit of ${THREAD_MEMORY_MIB} MiB` }));
    }
  }
}

/** Runs declared checks. Any that could take long runs off the main thread, within limits of time and memory. */
export class Checker {
  private readonly judging = new Pool();
  /** Apart, so that a save never waits behind the checks of runs. */
  private readonly saving = new Pool();

  run({ judging, workspace }: CheckTurns, checks: Check[], subject: Subject): Promise<Result[]> {
    if (checks.every(isPlain) && isSmall(checks, subject))
      return Promise.resolve(checks.map((check) => resultOf(check, subject)));
    return this.judging.run(judging, workspace.closing, { checks, subject });
  }

  /** Tries each pattern and schema on an empty object, which also finds a schema that refers to itself without end. */
  async faultsOf({ saving, workspace }: CheckTurns, criteria: Criterion[] = []): Promise<Fault[]> {
    const risky = criteria.flatMap(({ check }, index) => (check && !isPlain(check) ? [{ check, index }] : []));
    if (risky.length === 0) return [];
    const checks = risky.map(({ check }) => check);
    const results = await this.saving.run(saving, workspace.closing, { checks, subject: { output: {}, tools: [] } });
    return risky.flatMap(({ check, index }, at) => {
      const result = results[at];
      if (!result || !('error' in result)) return [];
      const field = 'pattern' in check ? 'pattern' : 'schema';
      return [faultAt(['config', 'criteria', index, 'check', field], `This ${field} cannot be used. ${result.error}`)];
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.judging.close(), this.saving.close()]);
  }
}
