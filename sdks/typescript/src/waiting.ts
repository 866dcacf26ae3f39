import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for some work, or until the time is up. It keeps the process alive meanwhile. */
export async function within<Result>(milliseconds: number, work: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await Promise.race([
      work,
      new Promise<undefined>((end) => (timer = setTimeout(end, milliseconds, undefined))),
    ]);
  } finally {
    clearTimeout(timer);
  }
}

/** About so long, so that many processes do not retry in step. It keeps no process alive, and an abort ends it. */
export async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await sleep(milliseconds * (0.5 + Math.random()), undefined, { ref: false, signal }).catch(() => undefined);
}
