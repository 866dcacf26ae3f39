import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '#libs/clock/clock';

/** Time that moves only when a test says so. */
export class ManualClock implements Clock {
  private wall: number;
  private elapsed = 0;
  private timers = new Set<{ at: number; callback: () => void }>();
  private awaited = new Map<number, () => void>();

  constructor(start = '2027-01-04T09:30:00.000Z') {
    this.wall = Date.parse(start);
  }

  now = () => this.wall;
  monotonic = () => this.elapsed;

  after(milliseconds: number, callback: () => void) {
    const timer = { at: this.elapsed + milliseconds, callback };
    this.timers.add(timer);
    this.awaited.get(milliseconds)?.();
    return () => void this.timers.delete(timer);
  }

  /** Resolves when a timer of this length is next set. */
  whenAskedFor(milliseconds: number) {
    return new Promise<void>((resolve) => this.awaited.set(milliseconds, resolve));
  }

  /** Time passes, and the timers that are then due fire. */
  async advance(milliseconds: number) {
    await nextTurn();
    this.wall += milliseconds;
    this.elapsed += milliseconds;
    for (const timer of [...this.timers].filter(({ at }) => at <= this.elapsed).sort((a, b) => a.at - b.at)) {
      if (this.timers.delete(timer)) timer.callback();
    }
    await nextTurn();
  }

  /** Only the wall clock moves, as when it is set, or while the server is down. */
  jump(milliseconds: number) {
    this.wall += milliseconds;
  }
}
