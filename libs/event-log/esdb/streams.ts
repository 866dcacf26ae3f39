import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  BACKWARDS,
  binaryEvent,
  END,
  EventStoreDBClient,
  NO_STREAM,
  NotLeaderError,
  type ReadStreamOptions,
  type Position,
  START,
  StreamDeletedError,
  streamNameFilter,
  StreamNotFoundError,
  WrongExpectedVersionError,
} from '@eventstore/db-client';
import { v5 as idFrom } from 'uuid';
import type { Watcher } from '../event-log.js';
import type { Outage } from '../unavailable.js';

const ANSWER_MILLISECONDS = 10_000;
const RESUBSCRIBE_MILLISECONDS = 500;
const MOST_REDIRECTS = 3;
const REDIRECT_MILLISECONDS = 50;
const ID_NAMESPACE = '6f1f4c0e-5a0b-4c53-9d57-3c1e0e7b52aa';
/** A follower's answer may be stale. */
const ON_THE_LEADER = { requiresLeader: true, deadline: ANSWER_MILLISECONDS };

/** Events are binary, since the client parses and prints JSON ones, which would change their bytes. */
export interface StreamEvent {
  type: string;
  data: Uint8Array;
}

type RecordedEvent = StreamEvent & { revision: bigint };

/** A follower does nothing but name the leader. The client then connects there, but does not send the call again. */
async function followingTheLeader<Result>(call: () => Promise<Result>): Promise<Result> {
  for (let redirects = 0; ; redirects++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof NotLeaderError) || redirects === MOST_REDIRECTS) throw error;
      await sleep(REDIRECT_MILLISECONDS);
    }
  }
}

/** The client, with a deadline on every call, and ids that make a resend idempotent. */
export class Streams {
  private readonly closing = new AbortController();
  private readonly client: EventStoreDBClient;

  constructor(
    url: string,
    readonly outage: Outage,
  ) {
    // Plain appends only. Batch appends have no timer, and one's failure fails all that are in flight.
    this.client = Object.assign(EventStoreDBClient.connectionString(url), { supports: () => Promise.resolve(false) });
  }

  async length(stream: string): Promise<number> {
    const [last] = await this.readWith(stream, { fromRevision: END, direction: BACKWARDS, maxCount: 1 });
    return last ? Number(last.revision) + 1 : 0;
  }

  read(stream: string, from = 0, limit?: number): Promise<StreamEvent[]> {
    return this.readWith(stream, { fromRevision: BigInt(from), maxCount: limit });
  }

  /** False if the stream was not `at` long, or is deleted. A throw leaves the outcome unknown. */
  async append(stream: string, at: number, events: StreamEvent[]): Promise<boolean> {
    // The server compares ids and never payloads, so an id follows from the event's place and bytes.
    const withIds = events.map(({ type, data }, index) => {
      const id = idFrom(Buffer.concat([Buffer.from(`${stream} ${at + index} `), data]), ID_NAMESPACE);
      return binaryEvent({ id, type, data });
    });
    try {
      const expectedRevision = at === 0 ? NO_STREAM : BigInt(at - 1);
      const options = { ...ON_THE_LEADER, expectedRevision } as const;
      return (await followingTheLeader(() => this.client.appendToStream(stream, withIds, options))).success;
    } catch (error) {
      if (error instanceof WrongExpectedVersionError || error instanceof StreamDeletedError) return false;
      throw error;
    }
  }

  /** For good: after a soft delete a resend could bring the stream back, and a scavenge would keep its last event. */
  async tombstone(stream: string): Promise<void> {
    try {
      await followingTheLeader(() => this.client.tombstoneStream(stream, ON_THE_LEADER));
    } catch (error) {
      if (!(error instanceof StreamDeletedError)) throw this.outage.failed(error);
    }
  }

  /** The streams with this prefix that were written before an event of another. The client filters no plain read. */
  async writtenBefore(
    prefix: string,
    stream: string,
    revision: number,
    after?: Position,
  ): Promise<{ names: Set<string>; end?: Position }> {
    const filter = streamNameFilter({ prefixes: [prefix, stream] });
    const subscription = this.client.subscribeToAll({ fromPosition: after ?? START, filter });
    const names = new Set<string>();
    try {
      for await (const { event } of subscription) {
        if (event?.streamId === stream && Number(event.revision) >= revision) return { names, end: event.position };
        if (event?.streamId.startsWith(prefix)) names.add(event.streamId);
      }
      throw new Error('a subscription ended early');
    } catch (error) {
      throw this.outage.failed(error);
    } finally {
      await subscription.unsubscribe();
    }
  }

  /** Follows the streams with this prefix, until it is closed. The client never resubscribes by itself. */
  async watch(prefix: string, watcher: Watcher): Promise<void> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      const filter = streamNameFilter({ prefixes: [prefix] });
      const subscription = this.client.subscribeToAll({ fromPosition: END, filter });
      subscription.once('confirmation', () => watcher.missed());
      try {
        for await (const { event } of subscription) {
          if (event) watcher.moved(unescape(event.streamId.slice(prefix.length)), Number(event.revision) + 1);
        }
      } catch (error) {
        this.outage.failed(error);
      }
      await sleep(RESUBSCRIBE_MILLISECONDS, undefined, { signal }).catch(() => undefined);
    }
  }

  close(): Promise<void> {
    this.outage.silence();
    this.closing.abort();
    return this.client.dispose();
  }

  private async readWith(stream: string, options: ReadStreamOptions): Promise<RecordedEvent[]> {
    try {
      return await followingTheLeader(() => this.readOnce(stream, options));
    } catch (error) {
      if (error instanceof StreamNotFoundError || error instanceof StreamDeletedError) return [];
      throw this.outage.failed(error);
    }
  }

  private async readOnce(stream: string, options: ReadStreamOptions): Promise<RecordedEvent[]> {
    const reading = this.client.readStream(stream, { ...options, ...ON_THE_LEADER });
    // The client ignores the deadline of a read.
    const deadline = setTimeout(() => {
      reading.destroy(new Error(`a read had no answer in ${ANSWER_MILLISECONDS / 1000} s`));
      reading.cancel().catch(() => undefined);
    }, ANSWER_MILLISECONDS);
    const events = [];
    try {
      for await (const { event } of reading) {
        if (event) events.push({ type: event.type, data: event.data as Uint8Array, revision: event.revision });
      }
      return events;
    } finally {
      clearTimeout(deadline);
    }
  }
}
