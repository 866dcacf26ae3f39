const QUIET_MILLISECONDS = 60_000;

export class RevlineError extends Error {
  override readonly name = 'RevlineError';

  constructor(
    /** The server's problem code, or one of the SDK's own, such as `unreachable` or `missing-variable`. */
    readonly code: string,
    message: string,
    /** The HTTP status, where there was an answer. */
    readonly status?: number,
  ) {
    super(message);
  }
}

/** Counts of runs and scores, since this client was made. */
export interface Stats {
  /** Revline has them. */
  sent: number;
  /** Revline will not take them. */
  refused: number;
  /** They were too large, or the spool was full. */
  dropped: number;
  /** The disk did not take them, so they waited in memory. */
  unspooled: number;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}

/** What goes wrong in the background is counted and reported here, and never thrown at the application. */
export class Problems {
  readonly stats: Stats = { sent: 0, refused: 0, dropped: 0, unspooled: 0 };
  private readonly lastWarned = new Map<string, number>();

  constructor(private readonly onError = (error: RevlineError): void => this.warn(error)) {}

  count(kind: keyof Stats, code: string, message: string): void {
    this.stats[kind]++;
    this.report(new RevlineError(code, message));
  }

  report(cause: unknown): void {
    const error = cause instanceof RevlineError ? cause : new RevlineError('internal', messageOf(cause));
    try {
      this.onError(error);
    } catch {
      this.warn(error);
    }
  }

  private warn({ code, message }: RevlineError): void {
    const now = performance.now();
    if (now - (this.lastWarned.get(code) ?? -Infinity) < QUIET_MILLISECONDS) return;
    this.lastWarned.set(code, now);
    console.warn(`revline: ${message} (${code})`);
  }
}
