import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError } from '#libs/models/model-error';

const PAUSES_MILLISECONDS = [500, 2000, 8000, 20_000];
const LONGEST_PAUSE_MILLISECONDS = 120_000;

/** Tries a model call again while its failure may pass, waiting as long as the provider asks. */
export async function patiently<Result>(
  call: () => Promise<Result>,
  signal: AbortSignal,
  pauses = PAUSES_MILLISECONDS,
): Promise<Result> {
  for (const pause of pauses) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof ModelError && error.retryable)) throw error;
      await sleep(Math.min(error.retryAfterMs ?? pause, LONGEST_PAUSE_MILLISECONDS), undefined, { signal });
    }
  }
  return call();
}
