import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { auditTime, merge, retry, Subject, type Subscription, switchMap } from 'rxjs';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type DisposableFile, openDisposable } from '#libs/event-log/disposable';
import { DamagedLogError, NewerLogError } from '#libs/event-log/format';
import type { LogTail } from '#libs/event-log/tail';
import { isDamage, isDiskFault } from '#libs/sqlite/errors';
import { SteadyReader } from '#libs/sqlite/steady-reader';
import { createTables } from './create-tables.js';
import type { Projection } from './projection.js';
import { spareTurn } from './spare-turn.js';
import { ViewWriter } from './view-writer.js';

/** Unless a query waits, events gather this long, since one large batch is cheaper than many small. */
export const GATHER_MILLISECONDS = 50;
const MOST_UNSAVED_EVENTS = 5000;
const RETRY_MILLISECONDS = 1000;

export interface RunnerOptions {
  folder: string;
  tail: LogTail;
  /** The length of the log at the start. */
  readyAt: number;
  onError: (error: unknown, view: string) => void;
}

/** A worker thread writes a view's file until `ended` resolves, and has come as far as `length`. */
export interface Loan {
  length: number;
  ended: Promise<void>;
  /** Resolves once the view's file reflects the position, or the loan has ended. */
  commit(view: string, position: number): Promise<void>;
}

/** Pulls the log into one view, in order. If the view fails it stops, and never skips an event. It outlasts a full disk. */
export class ProjectionRunner<Reader = unknown> {
  private writer: ViewWriter<Reader>;
  private loan: Loan | undefined;
  /** The batch in progress. */
  private pulling: Promise<void> | undefined;
  private failed = false;
  /** The failure is the disk's, and so may pass. */
  private waitsForDisk = false;
  private closed = false;
  private readonly reading: SteadyReader;
  /** It failed, or came back from a thread, and may have work though the log has not moved. */
  private readonly setbacks = new Subject<void>();
  private readonly subscription: Subscription;

  private constructor(
    readonly projection: Projection<Reader>,
    private readonly file: DisposableFile,
    private readonly options: RunnerOptions,
  ) {
    this.reading = new SteadyReader(new Database(this.path, { readonly: true }));
    this.reading.db.pragma('cache_size = -1000');
    this.writer = this.openWriter();
    this.subscription = merge(options.tail.length$, this.setbacks)
      .pipe(
        auditTime(GATHER_MILLISECONDS),
        switchMap(async () => {
          if (this.loan) return;
          if (this.waitsForDisk) await this.recover();
          if (!this.failed || this.waitsForDisk) await this.pullTo(options.tail.length - 1, spareTurn);
        }),
        // A node that is not ready gets no queries, so it cannot count on one to try again after a failed read.
        retry({ delay: RETRY_MILLISECONDS }),
      )
      .subscribe();
  }

  static async open<Reader>(projection: Projection<Reader>, options: RunnerOptions): Promise<ProjectionRunner<Reader>> {
    const path = join(options.folder, `${projection.name}.sqlite`);
    const file = await openDisposable(path, projection.version, options.tail.log);
    if (file.progress().length === 0) await (await createTables(path, projection)).destroy();
    return new ProjectionRunner(projection, file, options);
  }

  get path(): string {
    return this.file.db.name;
  }

  get reader(): Reader {
    this.reading.hold();
    return this.writer.view.reader;
  }

  /** How many events it has taken in. */
  get length(): number {
    return Math.max(this.writer.length, this.loan?.length ?? 0);
  }

  get isLendable(): boolean {
    return !this.loan && !this.failed && !this.closed;
  }

  get status(): 'ready' | 'catching-up' | 'failed' {
    return this.failed ? 'failed' : this.writer.length < this.options.readyAt ? 'catching-up' : 'ready';
  }

  /** How many events it has yet to take in. */
  get lag(): number {
    return Math.max(0, this.options.tail.length - this.length);
  }

  /** Undefined if the view already reflects this position, which spares most reads a turn of the event loop. */
  reach(position: number): Promise<void> | undefined {
    if (this.writer.readableLength > position && !this.failed) return undefined;
    return this.pullTo(position).then(() => {
      if (this.writer.readableLength <= position) this.orFail(() => this.writer.save());
      if (this.failed) throw this.failure();
    });
  }

  /** Hands its file over, if it can. Afterwards it goes on from the file's checkpoint. */
  lend(loan: Loan): boolean {
    if (this.isLendable) this.orFail(() => this.writer.save());
    if (!this.isLendable) return false;
    this.loan = loan;
    void loan.ended.then(() => {
      this.reading.release();
      this.orFail(() => (this.writer = this.openWriter()));
      this.loan = undefined;
      this.setbacks.next();
    });
    return true;
  }

  async close(): Promise<void> {
    this.closed = true;
    this.subscription.unsubscribe();
    await this.pulling?.catch(() => undefined);
    await this.loan?.ended;
    this.orFail(() => this.writer.save());
    this.reading.db.close();
    this.file.close();
  }

  /** After a read met damage in some file. If this view's is damaged, it stops, and gives the refusal. */
  checkFile(): Refusal | undefined {
    if (this.failed || this.closed) return undefined;
    try {
      const found = this.reading.db.pragma('quick_check(1)', { simple: true });
      if (found === 'ok') return undefined;
      throw new Database.SqliteError(String(found), 'SQLITE_CORRUPT');
    } catch (error) {
      this.fail(error);
      return this.failure();
    }
  }

  private openWriter(): ViewWriter<Reader> {
    return new ViewWriter(this.projection, this.file, this.reading.db, MOST_UNSAVED_EVENTS, this.reading.release);
  }

  /** A throw stops the view, and one that has stopped does no more. */
  private orFail(work: () => unknown): void {
    try {
      if (!this.failed) work();
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.failed = true;
    this.file.damaged = isDamage(error);
    if (!this.waitsForDisk || !isDiskFault(error)) this.options.onError(error, this.projection.name);
    this.waitsForDisk = isDiskFault(error);
    this.setbacks.next();
  }

  /** It stays failed until it has saved a batch, since taking one in needs no disk. */
  private async recover(): Promise<void> {
    const { tail } = this.options;
    const { length } = this.file.progress();
    const events = length < tail.length ? await tail.read(length) : [];
    if (this.closed || !this.waitsForDisk) return;
    this.failed = false;
    this.orFail(() => {
      this.writer = this.openWriter();
      this.writer.take(events);
      this.writer.save();
      this.waitsForDisk = false;
    });
  }

  private failure(): Refusal {
    const remedy = this.file.damaged
      ? 'Its file is damaged. Restart the server, which rebuilds it from the log.'
      : this.waitsForDisk
        ? 'Its disk is full or failing. It goes on by itself once that is mended.'
        : "The server's own log has the cause. Mend it and restart.";
    return new Refusal(
      'view-failed',
      `The view ${this.projection.name} failed after position ${this.length - 1}. ${remedy}`,
    );
  }

  private async pullTo(position: number, turn: () => Promise<void> = nextTurn): Promise<void> {
    const isBehind = (): boolean => this.writer.length <= position || this.failed;
    while (isBehind()) {
      // Lets other work in between batches, and lets the queries of one turn share a batch.
      await turn();
      if (!isBehind()) return;
      if (this.closed) throw new Refusal('shutting-down', 'The server is stopping. Try again shortly.');
      if (this.failed) throw this.failure();
      this.pulling ??= (this.loan ? this.hearFrom(this.loan, position) : this.pullBatch()).finally(
        () => (this.pulling = undefined),
      );
      await this.pulling;
    }
  }

  private async hearFrom(loan: Loan, position: number): Promise<void> {
    await loan.commit(this.projection.name, position);
    this.orFail(() => this.writer.followFile());
  }

  private async pullBatch(): Promise<void> {
    const events = await this.options.tail.read(this.writer.length).catch((error: unknown) => {
      if (error instanceof DamagedLogError || error instanceof NewerLogError) {
        this.fail(error);
        throw this.failure();
      }
      this.options.onError(error, this.projection.name);
      throw new Refusal('store-unavailable', 'The log could not be read. Try again shortly.');
    });
    if (!this.loan) this.orFail(() => this.writer.take(events));
  }
}
