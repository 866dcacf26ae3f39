import type { Clock } from '#libs/clock/clock';
import type { LogTail } from '#libs/event-log/tail';
import type { Deployment } from '../deployment/deployment.js';
import type { QueryContext, QueryDefinition } from './endpoint.js';
import { requireAny, type Session } from './session.js';

/** Well under the minute after which proxies commonly drop a silent connection. */
export const KEEP_ALIVE_MILLISECONDS = 15_000;
const OPENED_AT_ONCE = 8;

export interface Message<Item = unknown> {
  /** A position. */
  id: number;
  data: Item;
}

/** What follows a position, as far as `through`. */
export interface Stretch<Item> {
  messages: Message<Item>[];
  through: number;
  /** Nothing later can match. */
  last: boolean;
}

/** An answer that goes on as the log grows. Its items are still sealed. */
export class Feed<Item> {
  constructor(
    readonly after: number,
    readonly pull: (context: QueryContext, after: number) => Promise<Stretch<Item>>,
  ) {}
}

/** Batches of opened messages, until the signal aborts. An empty batch says that the feed is idle but alive. */
export type OpenFeed = (signal: AbortSignal) => AsyncGenerator<Message[], void>;

/** Nothing is read before the reader has taken what came before, and its token is checked again for each batch. */
export function openFeed(
  feed: Feed<unknown>,
  definition: QueryDefinition,
  session: Session,
  deployment: Deployment,
): OpenFeed {
  const { workspace } = session;
  const { clock } = deployment.parts;
  const authorised = (): Session['caller'] => {
    const caller = session.callerIn(workspace.writer.state);
    requireAny(caller, definition.permission);
    return caller;
  };

  return async function* (signal) {
    let { after } = feed;
    let keepAliveAt = clock.monotonic() + KEEP_ALIVE_MILLISECONDS;
    pulling: while (!signal.aborted) {
      const head = await workspace.writer.head();
      const caller = authorised();
      if (clock.monotonic() >= keepAliveAt) {
        keepAliveAt = clock.monotonic() + KEEP_ALIVE_MILLISECONDS;
        yield [];
      }
      if (head <= after) {
        if (await grown(workspace.tail, after, clock, keepAliveAt, signal)) continue;
        return;
      }
      const views = await workspace.views.at(definition.views, head);
      const { messages, through, last } = await feed.pull({ deployment, workspace, caller, views }, after);
      for (let start = 0; start < messages.length; start += OPENED_AT_ONCE) {
        const batch = await workspace.content.open<Message[]>(messages.slice(start, start + OPENED_AT_ONCE));
        // These were chosen for the role and scope that the caller had then.
        if (JSON.stringify(authorised()) !== JSON.stringify(caller)) continue pulling;
        yield batch;
        after = batch.at(-1)?.id ?? after;
      }
      if (last) return;
      after = through;
    }
  };
}

/** Waits until the log has passed a position, or it is time for a keep-alive. False if the feed must end. */
async function grown(tail: LogTail, head: number, clock: Clock, until: number, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return false;
  let settle!: (goesOn: boolean) => void;
  const outcome = new Promise<boolean>((resolve) => (settle = resolve));
  const end = (): void => settle(false);
  const cancel = clock.after(until - clock.monotonic(), () => settle(true));
  const subscription = tail.length$.subscribe({
    next: (length) => length > head + 1 && settle(true),
    complete: end,
  });
  signal.addEventListener('abort', end);
  return outcome.finally(() => {
    cancel();
    subscription.unsubscribe();
    signal.removeEventListener('abort', end);
  });
}
