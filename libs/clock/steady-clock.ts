import type { Clock } from './clock.js';

/** A smaller change of the clock is followed at once. */
const LEAP_MILLISECONDS = 60_000;
/** A leap is believed once the clock has kept to it for this long. */
const DOUBT_MILLISECONDS = 30_000;

function agree(one: number, other: number | undefined): boolean {
  return other !== undefined && Math.abs(one - other) <= LEAP_MILLISECONDS;
}

/**
 * A clock that does not believe a leap of its source at once, and meanwhile counts on from where it was. It notices a
 * leap only when it is read, which each open workspace does every second. Offsets are from the monotonic clock.
 */
export class SteadyClock implements Clock {
  private offset: number;
  private leap: { offset: number; seenAt: number } | undefined;
  /** From before the last leap that was believed. A return to it is a clock being set right. */
  private earlier: number | undefined;
  private trustedFrom: number;

  private constructor(private readonly source: Clock) {
    this.offset = source.now() - source.monotonic();
    this.trustedFrom = source.monotonic() + DOUBT_MILLISECONDS;
  }

  static of(source: Clock): SteadyClock {
    return source instanceof SteadyClock ? source : new SteadyClock(source);
  }

  /** Its source has not yet kept to what it said at the start for as long as a leap must. */
  get isUntried(): boolean {
    return this.monotonic() < this.trustedFrom;
  }

  /** If the witness bears out a leap that is in doubt, this reading goes by the leap. */
  now(witness?: number): number {
    const [reading, at] = [this.source.now(), this.source.monotonic()];
    const offset = reading - at;
    if (!agree(offset, this.offset)) {
      const isReturn = agree(offset, this.earlier);
      if (!this.leap || !agree(offset, this.leap.offset)) this.leap = { offset, seenAt: at };
      if (!isReturn && at < this.leap.seenAt + DOUBT_MILLISECONDS) {
        if (at < this.trustedFrom) this.trustedFrom = this.leap.seenAt + DOUBT_MILLISECONDS;
        return agree(reading, witness) ? reading : Math.floor(this.offset + at);
      }
      this.earlier = isReturn ? undefined : this.offset;
    }
    this.offset = offset;
    this.leap = undefined;
    return reading;
  }

  monotonic(): number {
    return this.source.monotonic();
  }

  after(milliseconds: number, callback: (late?: number) => void): () => void {
    return this.source.after(milliseconds, callback);
  }
}
