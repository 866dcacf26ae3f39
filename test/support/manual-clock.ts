import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '#libs/clock/clock';

/** Time that moves only when a test says so. */
export class ManualClock implements Clock {
  private wall: number;
  private elapsed = 0;
  private timers = new Set<{ at: number; callback: (late?: number) => void }>();
  private awaited = new Map<number, () => void>();

  constructor(start = '2027-01-04T09:30:00.000Z') {
    this.wall = Date.parse(start);
  }

  now = () => this.wall;
  monotonic = () => this.elapsed;

  after(milliseconds: number, callback: (late?: number) => void) {
    const timer = { at: this.elapsed + milliseconds, callback };
    this.timers.add(timer);
    this.awaited.get(milliseconds)?.();
    return () => void this.timers.delete(timer);
  }

  /** Resolves when a timer of this length is next set. */
  whenAskedFor(milliseconds: number) {
    return new Promise<void>((resolve) => this.awaited.set(milliseconds, resolve));
  }

  /** Time passes, and the timers that are then due fire. If the process was `frozen` meanwhile, they are late. */
  async advance(milliseconds: number, { frozen = false } = {}) {
    await nextTurn();
    this.skip(milliseconds);
    for (const timer of [...this.timers].filter(({ at }) => at <= this.elapsed).sort((a, b) => a.at - b.at)) {
      if (this.timers.delete(timer)) timer.callback(frozen ? this.elapsed - timer.at : 0);
    }
    await nextTurn();
  }

  /** Time passes, and no timer fires until the next `advance`. */
  skip(milliseconds: number) {
    this.wall += milliseconds;
    this.elapsed += milliseconds;
  }

  /** Only the wall clock moves, as when it is set, or while the server is down. A server doubts more than a minute. */
  jump(milliseconds: number) {
    this.wall += milliseconds;
  }
}
