import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type CallOptions, isRefusal } from '#libs/api/client';

const FIRST_PAUSE_MILLISECONDS = 100;
const LONGEST_PAUSE_MILLISECONDS = 2000;

/** Sends a request until the server takes or refuses it. All attempts share one key, so it is done once. */
export async function reliably<Answer>(
  signal: AbortSignal,
  send: (options: Required<Pick<CallOptions, 'signal' | 'idempotencyKey'>>) => Promise<Answer>,
  onFailure?: (error: unknown) => void,
): Promise<Answer> {
  const idempotencyKey = randomUUID();
  for (let pause = FIRST_PAUSE_MILLISECONDS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MILLISECONDS)) {
    // Its own signal, since what listens to one is not always removed from it.
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    signal.throwIfAborted();
    signal.addEventListener('abort', abort);
    try {
      return await send({ signal: attempt.signal, idempotencyKey });
    } catch (error) {
      signal.throwIfAborted();
      if (isRefusal(error)) throw error;
      onFailure?.(error);
    } finally {
      signal.removeEventListener('abort', abort);
    }
    await sleep(pause, undefined, { signal });
  }
}
