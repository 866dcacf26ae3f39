import { setImmediate as nextTurn } from 'node:timers/promises';
import { followClock } from '#libs/domain/kernel/log-clock';
import { WRITE_MODEL_VERSION, writeModel } from '#libs/domain/write-model';
import { openDisposable } from '#libs/event-log/disposable';
import {
  decodeChecked,
  decodeEntry,
  decodeFrom,
  KNOWN_SHAPES,
  progressAt,
  type StoredEvent,
} from '#libs/event-log/format';
import type { LogTail } from '#libs/event-log/tail';
import { rememberRequest } from './idempotency.js';
import { WriteState } from './write-state.js';

const REPLAY_BATCH = 1000;
/** Bounds both the changes held in memory and the replay after a crash. */
const FLUSH_EVERY_EVENTS = 2000;
/** A flush is spread over the next few groups, so that no request waits for the whole of it. */
const [LEAST_SPILLED, SPILLED_FOR_EACH_EVENT] = [500, 8];

/** Events further from the head would leave the tail before it was reached, and only burden the collector. */
const KEPT_FOR_FOLLOWERS = 5000;

export class ContradictedLogError extends Error {
  constructor() {
    super(
      'The store no longer holds events that this node has seen. Was a backup restored, or a standby promoted that was behind? Restart the node with --restored REASON.',
    );
  }
}

/** The write state, and its place in the log. It is built from entries alone. */
export class StateFollower {
  private unflushed = 0;

  private constructor(
    readonly state: WriteState,
    private readonly tail: LogTail,
    private last: StoredEvent | undefined,
  ) {}

  static async open(path: string, tail: LogTail): Promise<StateFollower> {
    // After a downgrade, entries that a newer node let pass must be checked again.
    const file = await openDisposable(path, WRITE_MODEL_VERSION * 10_000 + KNOWN_SHAPES, tail.log);
    const { length } = file.progress();
    const [last] = length === 0 ? [] : await tail.log.read(length - 1, 1);
    const follower = new StateFollower(new WriteState(file), tail, last === undefined ? undefined : decodeEntry(last));
    if (follower.length > tail.length) tail.advance(follower.length, []);
    return follower;
  }

  get length(): number {
    return (this.last?.event.position ?? -1) + 1;
  }

  /** Takes in the log up to this length, which it is known to have. */
  async catchUp(length: number): Promise<void> {
    while (this.length < length) {
      // The last entry is read again, to be sure that these follow on from it.
      const overlap = this.last ? 1 : 0;
      const texts = await this.tail.log.read(
        this.length - overlap,
        Math.min(length - this.length, REPLAY_BATCH) + overlap,
      );
      if (this.last && texts.shift() !== this.last.text) throw new ContradictedLogError();
      const events = decodeFrom(this.length, texts, decodeChecked);
      for (const { event } of events) {
        followClock(this.state, event);
        writeModel.evolve(this.state, event);
        rememberRequest(this.state, event);
      }
      this.passed(events, length - this.length > KEPT_FOR_FOLLOWERS ? [] : events);
      if (events.length === REPLAY_BATCH) await nextTurn();
    }
  }

  /** These events are in the log, and the state has taken them in. */
  passed(events: StoredEvent[], kept = events): void {
    if (events.length === 0) return;
    this.last = events.at(-1);
    this.unflushed += events.length;
    if (this.length > this.tail.length) this.tail.advance(this.length, kept);
    if (this.unflushed < FLUSH_EVERY_EVENTS) return;
    const isOverdue = this.unflushed >= 2 * FLUSH_EVERY_EVENTS;
    if (isOverdue || this.state.spillSome(Math.max(LEAST_SPILLED, SPILLED_FOR_EACH_EVENT * events.length)))
      this.flush();
  }

  flush(): void {
    if (this.last && this.unflushed > 0) this.state.flush(progressAt(this.last));
    this.unflushed = 0;
  }
}
