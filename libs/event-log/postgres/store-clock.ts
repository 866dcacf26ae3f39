import { type Clock, systemClock } from '#libs/clock/clock';

/** The store's time as last heard, carried forward on this node's monotonic clock. So all nodes agree on what is due. */
export class StoreClock implements Clock {
  private offset = systemClock.now() - systemClock.monotonic();

  heard(now: number): void {
    this.offset = now - this.monotonic();
  }

  now(): number {
    return Math.floor(this.offset + this.monotonic());
  }

  monotonic(): number {
    return systemClock.monotonic();
  }

  after(milliseconds: number, callback: () => void): () => void {
    return systemClock.after(milliseconds, callback);
  }
}
