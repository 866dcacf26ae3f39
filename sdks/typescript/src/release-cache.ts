import { attempt, readFile, removeFile, replaceFile } from './files.js';
import { parsed } from './json.js';
import { messageOf, type Problems, RevlineError } from './problems.js';
import { isWithheld, type Release, sourceHidden } from './release.js';
import { isRefusal, type Server } from './server.js';
import { pause, within } from './waiting.js';

const POLL_SECONDS = 25;
const RETRY_MILLISECONDS = 500;
const WAIT_WITH_STORED_MILLISECONDS = 1000;
const WAIT_WITHOUT_MILLISECONDS = 10_000;

function isRelease(value: Partial<Release> | undefined): value is Release {
  return typeof value?.position === 'number' && value.active !== undefined;
}

/** One agent's release, in memory and on disk, which a long poll keeps fresh. */
export class ReleaseCache {
  /** The last word of the server: the release, or why there is none for this token. */
  private known?: Release | RevlineError;
  private etag?: string;
  private failure?: unknown;
  private waiting = 0;
  private readonly stopped = new AbortController();
  private readonly answered: Promise<void>;
  private onAnswer!: () => void;

  constructor(
    private readonly agent: string,
    private readonly file: string,
    private readonly server: Server,
    private readonly problems: Problems,
    private readonly sender: { readonly denial?: RevlineError },
  ) {
    this.answered = new Promise((resolve) => (this.onAnswer = resolve));
    void this.follow();
  }

  get isFollowing(): boolean {
    return !this.stopped.signal.aborted;
  }

  async current(): Promise<Release> {
    const known = this.sender.denial ?? this.known ?? (await this.first());
    if (known instanceof RevlineError) throw new RevlineError(known.code, known.message, known.status);
    return known;
  }

  /** Makes the disk say what is known. Where runs are refused, or it cannot, no older release may stay there. */
  store(): void {
    try {
      if (this.sender.denial || this.known instanceof RevlineError) removeFile(this.file);
      else if (this.known) replaceFile(this.file, JSON.stringify(this.known));
    } catch (error) {
      attempt(() => removeFile(this.file));
      this.problems.report(new RevlineError('state-unwritable', `Cannot store the release: ${messageOf(error)}`));
    }
  }

  /** A run that still waits for its first release is not left without one. */
  stop(): void {
    if (this.known || this.waiting === 0) this.stopped.abort();
  }

  private async first(): Promise<Release | RevlineError> {
    const read = parsed<Partial<Release>>(attempt(() => readFile(this.file)) ?? '');
    const stored = isRelease(read) ? read : undefined;
    this.waiting++;
    await within(stored ? WAIT_WITH_STORED_MILLISECONDS : WAIT_WITHOUT_MILLISECONDS, this.answered);
    this.waiting--;
    this.known ??= stored;
    if (this.known) return this.known;
    const cause = messageOf(this.failure ?? this.server.unreachable('no answer came in time'));
    return new RevlineError('unreachable', `${cause} No release of "${this.agent}" is stored yet.`);
  }

  private learn(known: Release | RevlineError): void {
    this.known = known;
    this.store();
    this.onAnswer();
  }

  private async follow(): Promise<void> {
    while (this.isFollowing) {
      const before = this.etag;
      await this.poll().catch((error: unknown) => this.isFollowing && this.failed(error));
      if (this.etag === before) await pause(RETRY_MILLISECONDS, this.stopped.signal);
    }
  }

  private async poll(): Promise<void> {
    const waitSeconds = this.etag ? POLL_SECONDS : 0;
    const path = `/agents/${encodeURIComponent(this.agent)}/release?waitSeconds=${waitSeconds}`;
    const { body, etag } = await this.server.call<Partial<Release>>(path, {
      etag: this.etag,
      waitSeconds,
      signal: this.stopped.signal,
    });
    this.failure = undefined;
    if (!body) return;
    if (!isRelease(body)) throw this.server.unreachable('the answer is no release');
    this.etag = etag;
    this.learn(isWithheld(body.active?.config) ? sourceHidden(this.agent) : body);
  }

  private failed(error: unknown): void {
    if (isRefusal(error) || (error instanceof RevlineError && (error.status === 401 || error.status === 403))) {
      this.etag = undefined;
      this.learn(error);
      // A name that no agent has is not worth a poll. Its next run asks again.
      if (error.status === 404 || error.status === 422) this.stop();
    } else if (!this.failure) this.problems.report(error);
    this.failure = error;
  }
}
