import type { SteadyClock } from '#libs/clock/steady-clock';
import type { Context, Decision } from '#libs/domain/kernel/decision';
import { logClockOf, wasSetBack } from '#libs/domain/kernel/log-clock';
import type { RecordReader } from '#libs/domain/kernel/state';
import { type Gap, recordDowntime, recordSetBack } from '#libs/domain/runs/downtime';

/** A store or a process that keeps everybody waiting for this long counts as away. */
export const STALL_MILLISECONDS = 2000;
const SHORTEST_JUMP_MILLISECONDS = 1000;
/** A node that starts this long after the last entry more likely has a wrong clock than a long rest behind it. */
const WILD_MILLISECONDS = 180 * 86_400_000;
const GAPS_KEPT = 100;

/** When a group is decided: `now` by the clock, and the `time` and `clock` of its entries. */
export interface Moment {
  now: number;
  time: string;
  clock?: string;
}

/** Times the calls of one kind to the store, on the monotonic clock. */
export class StoreWatch {
  /** When the first call since the last answer was made. */
  private since: number | undefined;
  private answeredAt: number | undefined;
  private hasFailed = false;

  constructor(
    private readonly clock: SteadyClock,
    private readonly onBack: (gap: Gap) => void,
  ) {}

  get isFailing(): boolean {
    return this.hasFailed;
  }

  /** The outage that is going on, if any. */
  get gap(): Gap | undefined {
    const length = this.since === undefined ? 0 : Math.round(this.clock.monotonic() - this.since);
    if (!this.hasFailed && length < STALL_MILLISECONDS) return undefined;
    const until = this.clock.now();
    return { since: until - length, until, outage: true };
  }

  asked(): void {
    this.since ??= this.clock.monotonic();
  }

  failed(): void {
    this.hasFailed = true;
  }

  /** For calls that are made every second: the store may have gone just after the last answer. */
  failedSinceLastAnswer(): void {
    this.since = this.answeredAt ?? this.since;
    this.failed();
  }

  answered(): void {
    const { gap } = this;
    this.since = undefined;
    this.answeredAt = this.clock.monotonic();
    this.hasFailed = false;
    if (gap) this.onBack(gap);
  }
}

/**
 * Tells the writer the time, and keeps what the log must learn of it before anything else is decided: that the clock
 * was set back, or that there was downtime. Otherwise the first command after an outage could fail a run.
 */
export class Timekeeper {
  readonly reads: StoreWatch;
  /** Apart, since a full disk can still be read. */
  readonly appends: StoreWatch;
  private owed: Gap[] = [];
  private recent: Gap[] = [];
  /** Of the clock from the monotonic one, when last read. */
  private offset: number;

  constructor(private readonly clock: SteadyClock) {
    this.reads = new StoreWatch(clock, (gap) => this.note(gap));
    this.appends = new StoreWatch(clock, (gap) => this.note(gap));
    this.offset = clock.now() - clock.monotonic();
  }

  get isStoreAway(): boolean {
    return this.reads.isFailing || this.appends.isFailing;
  }

  note(gap: Gap): void {
    this.owed.push(gap);
    this.recent = [...this.recent.slice(1 - GAPS_KEPT), gap];
  }

  /** The last gaps, whether or not they were recorded. */
  recentGaps(): Gap[] {
    const now = this.findJump();
    return [...this.recent, ...this.openGaps()].filter(({ until }) => until <= now + SHORTEST_JUMP_MILLISECONDS);
  }

  /** Whether a group has something to record, even if nobody sends a command. */
  hasNews(state: RecordReader): boolean {
    this.findJump();
    const { reading } = logClockOf(state);
    return this.owed.length > 0 || this.appends.isFailing || wasSetBack(reading, this.clock.now(reading));
  }

  /** `opening` goes first in the group, and `settle` is called once that is on the log. */
  beginGroup(
    state: RecordReader,
    mustAppend: () => boolean,
  ): { moment: Moment; opening?: (context: Context) => Decision; settle?: () => void } {
    this.findJump();
    const last = logClockOf(state);
    const reading = this.clock.now(last.reading);
    const isSetBack = wasSetBack(last.reading, reading);
    const moment = this.momentAt(isSetBack ? reading : Math.max(reading, last.reading), last.stamp);
    const [gaps, { length }] = [[...this.owed, ...this.openGaps()], this.owed];
    if (!isSetBack && gaps.length === 0) return { moment };
    const always = this.appends.isFailing && mustAppend();
    return {
      moment,
      opening: (context) => (isSetBack ? recordSetBack(context, last.reading) : recordDowntime(context, gaps, always)),
      settle: () => void (this.owed = this.owed.slice(length)),
    };
  }

  private momentAt(now: number, lastStamp: number): Moment {
    const isWild = lastStamp > 0 && now - lastStamp > WILD_MILLISECONDS && this.clock.isUntried;
    const stamp = isWild ? lastStamp : Math.max(now, lastStamp);
    return { now, time: new Date(stamp).toISOString(), clock: stamp === now ? undefined : new Date(now).toISOString() };
  }

  private openGaps(): Gap[] {
    return [this.reads.gap, this.appends.gap].filter((gap) => gap !== undefined);
  }

  /** Notes the time that the clock has skipped since it was last read, and returns the reading. */
  private findJump(): number {
    const now = this.clock.now();
    const offset = now - this.clock.monotonic();
    const skipped = Math.round(offset - this.offset);
    this.offset = offset;
    if (skipped >= SHORTEST_JUMP_MILLISECONDS) this.note({ since: now - skipped, until: now });
    return now;
  }
}
