import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { KEEP_ALIVE_SECONDS } from '#libs/api/server-sent';
import type { Caller } from '#libs/domain/access/caller';
import type { QueryContext, QueryDefinition } from './endpoint.js';
import { type Interest, waitForEvent } from './event-alarms.js';
import { requireAny, type Session } from './session.js';

export const KEEP_ALIVE_MILLISECONDS = KEEP_ALIVE_SECONDS * 1000;
const OPENED_AT_ONCE = 8;
const BATCHES_IN_A_TURN = 16;

export interface Message<Item = unknown> {
  /** A position. */
  id: number;
  data: Item;
}

/** What follows a position, as far as `through`. */
export interface FeedPage<Item> {
  messages: Message<Item>[];
  through: number;
  /** Nothing later can match. */
  last: boolean;
}

/** An answer that goes on as the log grows. Its items are still sealed. */
export class Feed<Item> {
  constructor(
    readonly after: number,
    readonly pull: (context: QueryContext, after: number) => Promise<FeedPage<Item>>,
    /** It must cover every event for which `pull` would give a message, or end the feed. */
    readonly interest: (caller: Caller) => Interest,
    /** The least time between two pulls, for a feed whose latest message replaces the earlier ones. */
    readonly restMilliseconds = 0,
  ) {}
}

/** Batches of opened messages, until the signal aborts. An empty batch says that the feed is idle but alive. */
export type OpenFeed = (signal: AbortSignal) => AsyncGenerator<Message[], void>;

/** Nothing is read before the reader has taken what came before, and its token is checked again for each batch. */
export function openFeed(feed: Feed<unknown>, definition: QueryDefinition, session: Session): OpenFeed {
  const { workspace } = session;
  const { clock } = workspace;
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
      if (head > after) {
        const views = await workspace.views.at(definition.views, head);
        const { messages, through, last } = await feed.pull({ workspace, caller, views }, after);
        for (let start = 0; start < messages.length; start += OPENED_AT_ONCE) {
          await waitForRoom();
          const batch = await workspace.content.open<Message[]>(messages.slice(start, start + OPENED_AT_ONCE));
          // These were chosen for the role and scope that the caller had then.
          if (JSON.stringify(authorised()) !== JSON.stringify(caller)) continue pulling;
          yield batch;
          after = batch.at(-1)?.id ?? after;
        }
        if (last) return;
        after = through;
        if (through < head) continue;
        if (feed.restMilliseconds > 0) await sleep(feed.restMilliseconds, undefined, { signal });
      }
      const { filters, isEndedBy } = feed.interest(caller);
      // A change of the caller's own access may end the feed, or change what it shows.
      const interest = { filters: [...filters, { subject: `member/${caller.name}` }], isEndedBy };
      const passed = await waitForEvent(workspace, after, interest, signal, (ring) =>
        clock.after(keepAliveAt - clock.monotonic(), ring),
      );
      if (passed === undefined) return;
      after = passed;
    }
  };
}

let batchesThisTurn = 0;

/** One event may be due to every follower at once, and they must not all be served before any other request. */
export async function waitForRoom(): Promise<void> {
  while (batchesThisTurn >= BATCHES_IN_A_TURN) await nextTurn();
  if (batchesThisTurn++ === 0) setImmediate(() => (batchesThisTurn = 0));
}
