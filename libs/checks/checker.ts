import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type Fault, faultAt } from '#libs/configuration/faults';
import type { Check, Criterion } from '#libs/configuration/schema';
import type { Finding, Subject } from './declared.js';

export interface Job {
  checks: Check[];
  subject: Subject;
}

export type Result = Finding | { error: string };

/** A thread loads only JavaScript, so this is the built file even where the caller runs from source. */
const THREAD_FILE = join(dirname(createRequire(import.meta.url).resolve('#package')), 'dist/libs/checks/thread.js');
const THREAD_MEMORY_MIB = 256;

/** One thread, started at its first job, which takes jobs in order. */
class Thread {
  private worker: Worker | undefined;
  private last: Promise<unknown> = Promise.resolve();

  run(job: Job): Promise<Result[]> {
    const results = this.last.then(() => this.exchange(job));
    this.last = results.catch(() => undefined);
    return results;
  }

  async close(): Promise<void> {
    await this.last;
    await this.worker?.terminate();
  }

  private async exchange(job: Job): Promise<Result[]> {
    this.worker ??= new Worker(THREAD_FILE, { resourceLimits: { maxOldGenerationSizeMb: THREAD_MEMORY_MIB } });
    try {
      this.worker.postMessage(job);
      const [results] = (await once(this.worker, 'message')) as [Result[]];
      return results;
    } catch (error) {
      this.worker = undefined;
      if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      return job.checks.map(() => ({ error: `The checks need more than the limit of ${THREAD_MEMORY_MIB} MiB` }));
    }
  }
}

/** Runs declared checks off the main thread, within limits of time and memory. */
export class Checker {
  private readonly judging = new Thread();
  /** Apart, so that a save never waits behind the checks of runs. */
  private readonly saving = new Thread();

  run(checks: Check[], subject: Subject): Promise<Result[]> {
    return this.judging.run({ checks, subject });
  }

  /** Tries each pattern and schema on an empty object, which also finds a schema that refers to itself without end. */
  async faultsOf(criteria: Criterion[] = []): Promise<Fault[]> {
    const risky = criteria.flatMap(({ check }, index) =>
      check && ('pattern' in check || 'schema' in check) ? [{ check, index }] : [],
    );
    if (risky.length === 0) return [];
    const checks = risky.map(({ check }) => check);
    const results = await this.saving.run({ checks, subject: { output: {}, tools: [] } });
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
