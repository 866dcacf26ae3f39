import { setTimeout as sleep } from 'node:timers/promises';

/** Tries some work until it no longer throws, for what follows by itself, in real time. */
export async function until(work, milliseconds = 30_000) {
  for (const deadline = performance.now() + milliseconds; ; await sleep(20)) {
    try {
      return await work();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
  }
}
