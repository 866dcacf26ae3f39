/** The only source of time, so that tests of leases and schedules need not sleep. */
export interface Clock {
  /** Milliseconds since 1970. It may jump either way. `witness` is another's reading, for a clock that is in doubt. */
  now(witness?: number): number;
  /** Milliseconds since some moment in this process. It never jumps. */
  monotonic(): number;
  /** Calls back once after a monotonic delay, saying how late a busy or frozen process made it. Returns a way to cancel. */
  after(milliseconds: number, callback: (late?: number) => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(milliseconds, callback) {
    const due = performance.now() + milliseconds;
    const timer = setTimeout(() => callback(performance.now() - due), milliseconds);
    return () => clearTimeout(timer);
  },
};

/** Resolves after the delay, or as soon as the signal aborts. */
export function pause(clock: Clock, milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      cancel();
      signal.removeEventListener('abort', end);
      resolve();
    };
    const cancel = clock.after(milliseconds, end);
    if (signal.aborted) end();
    else signal.addEventListener('abort', end);
  });
}
