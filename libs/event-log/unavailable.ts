import { Refusal } from '#libs/domain/kernel/refusal';

/** The store is away. The call that met this wrote nothing, and the same call may work later. */
export class StoreUnavailable extends Refusal {
  /** `reason` is for the operator, and never reaches a caller of the API. */
  constructor(readonly reason?: string) {
    super(
      'store-unavailable',
      "The store failed, and nothing was written. Try again shortly; the server's own log has the cause.",
    );
  }
}

export type OnFailure = (reason: string) => void;

const QUIET_MILLISECONDS = 10_000;

/** Tells the operator why a store fails, without a line for every request that it fails. */
export class Outage {
  private reportedAt = -Infinity;

  constructor(
    private readonly store: string,
    private readonly onFailure: OnFailure,
  ) {}

  /** The store is being closed, which fails the calls in flight. That is no news. */
  silence(): void {
    this.reportedAt = Infinity;
  }

  /** Only the message is kept: a driver's error also carries the query, and so content. */
  failed(error: unknown): StoreUnavailable {
    if (error instanceof StoreUnavailable) return error;
    const { message, code } = error as NodeJS.ErrnoException;
    const reason = `${this.store} failed: ${message || code}`;
    if (performance.now() - this.reportedAt >= QUIET_MILLISECONDS) {
      this.reportedAt = performance.now();
      this.onFailure(reason);
    }
    return new StoreUnavailable(reason);
  }
}

/** For the operator's own terminal, where the cause is what is wanted. */
export function withItsReason(error: unknown): unknown {
  return error instanceof StoreUnavailable && error.reason ? new Error(error.reason) : error;
}
