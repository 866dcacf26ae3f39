import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { auditTime, merge, retry, Subject, type Subscription, switchMap } from 'rxjs';
import { DataSource } from 'typeorm';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type DisposableFile, openDisposable } from '#libs/event-log/disposable';
import { DamagedLogError, NewerLogError } from '#libs/event-log/format';
import type { LogTail } from '#libs/event-log/tail';
import { isDamage, isDiskFault } from '#libs/sqlite/errors';
import type { Projection } from './projection.js';
import { spareTurn } from './spare-turn.js';
import { ViewWriter } from './view-writer.js';

/** Unless a query waits, events gather this long, since one large batch is cheaper than many small. */
const GATHER_MILLISECONDS = 50;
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
export interface Backfill {
  length: number;
  ended: Promise<void>;
}

/** Pulls the log into one view, in order. If the view fails it stops, and never skips an event. It outlasts a full disk. */
export class ProjectionRunner<Reader = unknown> {
  private writer: ViewWriter<Reader>;
  private backfill: Backfill | undefined;
  /** The batch or the backfill in progress. */
  private pulling: Promise<void> | undefined;
  private failed = false;
  /** The failure is the disk's, and so may pass. */
  private waitsForDisk = false;
  private closed = false;
  private readonly reading: Database.Database;
  private readonly failures = new Subject<void>();
  private readonly subscription: Subscription;

  private constructor(
    readonly projection: Projection<Reader>,
    private readonly file: DisposableFile,
    private readonly options: RunnerOptions,
  ) {
    this.reading = new Database(this.path, { readonly: true });
    this.reading.pragma('cache_size = -1000');
    this.writer = this.openWriter();
    this.subscription = merge(options.tail.length$, this.failures)
      .pipe(
        auditTime(GATHER_MILLISECONDS),
        switchMap(async () => {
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
    if (file.progress().length === 0) await createTables(path, projection);
    return new ProjectionRunner(projection, file, options);
  }

  get path(): string {
    return this.file.db.name;
  }

  get reader(): Reader {
    return this.writer.view.reader;
  }

  /** How many events it has taken in. */
  get length(): number {
    return Math.max(this.writer.length, this.backfill?.length ?? 0);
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
    if (this.writer.readableLength > position && !this.failed && !this.backfill) return undefined;
    return this.pullTo(position).then(() => {
      if (this.writer.readableLength <= position) this.orFail(() => this.writer.save());
      if (this.failed) throw this.failure();
    });
  }

  /** Only before it has pulled anything. Queries wait, and afterwards it goes on from the file's checkpoint. */
  waitFor(backfill: Backfill): void {
    this.backfill = backfill;
    this.pulling = backfill.ended.then(() => {
      this.orFail(() => (this.writer = this.openWriter()));
      this.backfill = this.pulling = undefined;
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    this.subscription.unsubscribe();
    await this.pulling?.catch(() => undefined);
    this.orFail(() => this.writer.save());
    this.reading.close();
    this.file.close();
  }

  /** After a read met damage in some file. If this view's is damaged, it stops, and gives the refusal. */
  checkFile(): Refusal | undefined {
    if (this.failed || this.closed) return undefined;
    try {
      const found = this.reading.pragma('quick_check(1)', { simple: true });
      if (found === 'ok') return undefined;
      throw new Database.SqliteError(String(found), 'SQLITE_CORRUPT');
    } catch (error) {
      this.fail(error);
      return this.failure();
    }
  }

  private openWriter(): ViewWriter<Reader> {
    return new ViewWriter(this.projection, this.file, this.reading, MOST_UNSAVED_EVENTS);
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
    this.failures.next();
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
    const isBehind = (): boolean => this.length <= position || this.failed || this.backfill !== undefined;
    while (isBehind()) {
      // Lets other work in between batches, and lets the queries of one turn share a batch.
      await turn();
      if (!isBehind()) return;
      if (this.closed) throw new Refusal('shutting-down', 'The server is stopping. Try again shortly.');
      if (this.failed) throw this.failure();
      await (this.pulling ??= this.pullBatch().finally(() => (this.pulling = undefined)));
    }
  }

  private async pullBatch(): Promise<void> {
    const events = await this.options.tail.read(this.length).catch((error: unknown) => {
      if (error instanceof DamagedLogError || error instanceof NewerLogError) {
        this.fail(error);
        throw this.failure();
      }
      this.options.onError(error, this.projection.name);
      throw new Refusal('store-unavailable', 'The log could not be read. Try again shortly.');
    });
    this.orFail(() => this.writer.take(events));
  }
}

/** TypeORM owns the schema. Rows go through prepared statements, which are synchronous and so cannot interleave. */
async function createTables(database: string, { entities }: Projection): Promise<void> {
  const prepareDatabase = (db: Database.Database): void => void db.pragma('synchronous = NORMAL');
  const source = await new DataSource({
    type: 'better-sqlite3',
    database,
    entities,
    synchronize: true,
    prepareDatabase,
  }).initialize();
  await source.destroy();
}
