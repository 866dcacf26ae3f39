import { type Clock, systemClock } from '#libs/clock/clock';

/** The store's time as last heard, carried forward on this node's monotonic clock. So all nodes agree on what is due. */
export class StoreClock implements Clock {
  private offset = systemClock.now() - systemClock.monotonic();

  /** The store read its clock somewhere between question and answer, so a slow answer is no reason to move this one. */
  async setBy<Row extends { now: number }>(ask: () => Promise<Row[]>): Promise<Row | undefined> {
    const asked = this.monotonic();
    const row = (await ask()).at(-1);
    if (row) this.offset = Math.min(Math.max(this.offset, row.now - this.monotonic()), row.now - asked);
    return row;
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
