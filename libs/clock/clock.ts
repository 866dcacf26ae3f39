/** The only source of time, so that tests of leases and schedules need not sleep. */
export interface Clock {
  /** Milliseconds since 1970. It may jump either way. */
  now(): number;
  /** Milliseconds since some moment in this process. It never jumps. */
  monotonic(): number;
  /** Calls back once after a monotonic delay, and returns a way to cancel that. */
  after(milliseconds: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(milliseconds, callback) {
    const timer = setTimeout(callback, milliseconds);
    return () => clearTimeout(timer);
  },
};
