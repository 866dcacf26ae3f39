import { type Client, isRefusal } from './client.js';
import type { LoggedEvent } from './routes/audit/events.js';

const FIRST_RETRY_MILLISECONDS = 250;
const LONGEST_RETRY_MILLISECONDS = 5000;

export type FollowFilter = Omit<NonNullable<Parameters<Client['streamEvents']>[0]>, 'before' | 'until' | 'lastEventId'>;

export interface FollowOptions {
  /** Ends the loop, without an error. */
  signal?: AbortSignal;
  /** Hears of each connection that is made, and of each that is lost or cannot be made. */
  onConnection?: (connected: boolean) => void;
}

/** Every matching event once and in order, across lost connections and restarts. A refusal, such as 401, is thrown. */
export async function* followEvents(
  client: Client,
  { after, ...filter }: FollowFilter,
  { signal, onConnection }: FollowOptions = {},
): AsyncGenerator<LoggedEvent, void> {
  let delay = FIRST_RETRY_MILLISECONDS;
  while (!signal?.aborted) {
    try {
      const events = await client.streamEvents({ ...filter, after }, { signal });
      delay = FIRST_RETRY_MILLISECONDS;
      onConnection?.(true);
      for await (const event of events) {
        after = event.entry.position;
        yield event;
      }
    } catch (error) {
      if (isRefusal(error)) throw error;
    }
    if (signal?.aborted) return;
    onConnection?.(false);
    await pause(delay, signal);
    delay = Math.min(delay * 2, LONGEST_RETRY_MILLISECONDS);
  }
}

function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, milliseconds);
    signal?.addEventListener('abort', wake);
    function wake(): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    }
  });
}
