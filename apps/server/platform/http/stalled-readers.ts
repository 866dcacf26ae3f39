import type { ServerResponse } from 'node:http';
import { LIMITS } from '#libs/configuration/limits';

/** A smaller answer fits the operating system's own buffer. */
const LARGE_ANSWER_BYTES = 64 * 1024;
const STALLED_AFTER_MILLISECONDS = 2000;

/** Clients that do not take what they are sent. Past a limit, those that stalled first lose their connections. */
export class StalledReaders {
  /** The bytes that each holds in memory, in the order in which they stalled. */
  private readonly unsent = new Map<ServerResponse, number>();
  private bytes = 0;

  /** It counts until it has taken what was written, or is gone. */
  add(response: ServerResponse): void {
    if (response.destroyed || response.writableLength === 0 || this.unsent.has(response)) return;
    const endings = ['drain', 'close'];
    const release = (): void => {
      this.remove(response);
      for (const ending of endings) response.off(ending, release);
    };
    for (const ending of endings) response.on(ending, release);
    this.unsent.set(response, response.writableLength);
    this.bytes += response.writableLength;

    for (const oldest of this.unsent.keys()) {
      if (oldest === response || (this.unsent.size <= LIMITS.stalledReaders && this.bytes <= LIMITS.stalledBytes))
        return;
      this.remove(oldest);
      oldest.destroy();
    }
  }

  /** An answer that has been written whole cannot be resumed, so it counts only once it has stopped moving. */
  watch(response: ServerResponse): void {
    if (response.writableLength < LARGE_ANSWER_BYTES) return;
    response.setTimeout(STALLED_AFTER_MILLISECONDS, () => this.add(response));
    // The next answer on this connection may be a long poll.
    response.prependOnceListener('finish', () => response.setTimeout(0));
  }

  private remove(response: ServerResponse): void {
    this.bytes -= this.unsent.get(response) ?? 0;
    this.unsent.delete(response);
  }
}
