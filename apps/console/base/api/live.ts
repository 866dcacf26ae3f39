import { type QueryClient, useQueryClient } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { type Client, isRefusal } from '#libs/api/client';

const SHORTEST_REST_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 1500;
/** A connection can die without a sign. So the stream is opened anew this often, and must answer in time. */
const STREAM_MILLISECONDS = 20_000;

const rest = (milliseconds: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Reads all that is shown again. However busy the log, the page rests three times as long as it reads. */
function refresherOf(cache: QueryClient): () => void {
  let [due, running] = [false, false];
  async function run(): Promise<void> {
    running = true;
    while (due) {
      // A read that is under way may be from before the move, and cancelling it could starve a slow one.
      due = cache.isFetching() > 0;
      const start = performance.now();
      await cache.invalidateQueries(undefined, { cancelRefetch: false });
      await rest(Math.max(SHORTEST_REST_MILLISECONDS, 3 * (performance.now() - start)));
    }
    running = false;
  }
  return () => {
    due = true;
    if (!running) void run();
  };
}

async function follow(
  client: Client,
  signal: AbortSignal,
  onHead: (position: number) => void,
  onLost: (error: unknown) => void,
): Promise<void> {
  while (!signal.aborted) {
    const turn = AbortSignal.timeout(STREAM_MILLISECONDS);
    let [heard, failure]: [boolean, unknown] = [false, undefined];
    try {
      for await (const { position } of await client.streamHead({}, { signal: AbortSignal.any([signal, turn]) })) {
        heard = true;
        onHead(position);
      }
    } catch (error) {
      failure = error;
    }
    if (signal.aborted || (heard && turn.aborted)) continue;
    onLost(failure);
    await rest(RETRY_MILLISECONDS);
  }
}

/** Keeps every read current, and says whether the server is being heard. */
export function useLiveUpdates(client: Client, startedAt: number | undefined): boolean {
  const cache = useQueryClient();
  const [connected, setConnected] = useState(true);

  useEffect(() => {
    if (startedAt === undefined) return;
    const refresh = refresherOf(cache);
    let seen: number | undefined = startedAt;
    let following = new AbortController();
    function onHead(position: number): void {
      setConnected(true);
      if (position !== seen) refresh();
      seen = position;
    }
    function onLost(error: unknown): void {
      setConnected(false);
      seen = undefined;
      if (isRefusal(error)) refresh();
    }
    // A browser allows six connections to a host, so a tab that nobody looks at gives its own up.
    function restart(): void {
      following.abort();
      following = new AbortController();
      if (!document.hidden) void follow(client, following.signal, onHead, onLost);
    }
    const listening = new AbortController();
    for (const type of ['visibilitychange', 'online', 'offline'])
      addEventListener(type, restart, { signal: listening.signal });
    restart();
    return () => {
      listening.abort();
      following.abort();
    };
  }, [cache, client, startedAt]);

  return connected;
}
