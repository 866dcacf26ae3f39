/** Timers take a longer delay for none at all. */
const LONGEST_DELAY_MILLISECONDS = 2 ** 31 - 1;

/** Aborts one request, with a `TimeoutError`, when its server has been silent for too long. */
export class Timeout {
  readonly signal: AbortSignal;
  private readonly controller = new AbortController();

  constructor(
    private readonly url: string,
    private readonly seconds: number,
    callers: AbortSignal | undefined,
  ) {
    this.signal = callers ? AbortSignal.any([callers, this.controller.signal]) : this.controller.signal;
  }

  /** `work` must end when `signal` aborts. `expectedSeconds` is a silence that is no fault. */
  async limit<Result>(work: Promise<Result>, expectedSeconds: number): Promise<Result> {
    const seconds = this.seconds + expectedSeconds;
    const timer = setTimeout(
      () => this.controller.abort(new DOMException(`${this.url} gave no answer within ${seconds} s.`, 'TimeoutError')),
      Math.min(seconds * 1000, LONGEST_DELAY_MILLISECONDS),
    );
    try {
      return await work;
    } finally {
      clearTimeout(timer);
    }
  }
}
