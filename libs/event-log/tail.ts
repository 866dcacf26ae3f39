import { BehaviorSubject, type Observable } from 'rxjs';
import type { EventLog } from './event-log.js';
import { decodeFrom, type StoredEvent } from './format.js';

const BATCH = 1000;
const MOST_KEPT_BYTES = 4 * 1024 * 1024;

/** Where followers pull from. It keeps the newest events decoded, so that those who keep up never touch the store. */
export class LogTail {
  private recent: StoredEvent[] = [];
  private recentBytes = 0;
  private lastRead?: { from: number; events: StoredEvent[] };
  private readonly lengths = new BehaviorSubject(0);

  constructor(readonly log: EventLog) {}

  /** The "head moved" signal: the length of the log, as far as the write state has taken it in. */
  get length$(): Observable<number> {
    return this.lengths;
  }

  get length(): number {
    return this.lengths.value;
  }

  /** For the writer: the log is now `length` long, and ends with these events. */
  advance(length: number, events: StoredEvent[]): void {
    if (length - events.length !== this.length) [this.recent, this.recentBytes] = [[], 0];
    for (const stored of events) {
      this.recent.push(stored);
      this.recentBytes += stored.text.length;
    }
    if (this.recentBytes > MOST_KEPT_BYTES) {
      this.recent = this.recent.slice(Math.ceil(this.recent.length / 2));
      this.recentBytes = this.recent.reduce((bytes, { text }) => bytes + text.length, 0);
    }
    this.lengths.next(length);
  }

  /** The events from this position to the end, unless some are no longer kept. */
  keptFrom(from: number): StoredEvent[] | undefined {
    const offset = from - (this.length - this.recent.length);
    return offset >= 0 ? this.recent.slice(offset) : undefined;
  }

  /** The next batch from this position on. Empty at the end of the log. */
  async read(from: number): Promise<StoredEvent[]> {
    const offset = from - (this.length - this.recent.length);
    if (offset >= 0) return this.recent.slice(offset, offset + BATCH);
    // Views that rebuild move in step, so each batch is parsed once for all of them.
    if (this.lastRead?.from === from) return this.lastRead.events;
    const events = decodeFrom(from, await this.log.read(from, Math.min(BATCH, this.length - from)));
    this.lastRead = { from, events };
    return events;
  }

  close(): void {
    this.lengths.complete();
  }
}
