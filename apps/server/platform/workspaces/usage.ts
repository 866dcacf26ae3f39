import type { Clock } from '#libs/clock/clock';

/** Whether an open workspace is wanted, which decides when it closes. */
export class Usage {
  private holds = 0;
  private lastRequest = -Infinity;

  constructor(private readonly clock: Clock) {}

  /** How long ago a caller was last admitted, in milliseconds. */
  get idleFor(): number {
    return this.clock.monotonic() - this.lastRequest;
  }

  get isHeld(): boolean {
    return this.holds > 0;
  }

  noteRequest(): void {
    this.lastRequest = this.clock.monotonic();
  }

  /** Keeps the workspace open until `release` is called, once. For work that may take more than a few seconds. */
  hold(): void {
    this.holds++;
  }

  release(): void {
    this.holds--;
  }
}
