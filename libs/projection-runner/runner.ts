import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { auditTime, retry, type Subscription, switchMap } from 'rxjs';
import { DataSource } from 'typeorm';
import { Refusal } from '#libs/domain/refusal';
import { DamagedLogError, NewerLogError, progressAt, type StoredEvent } from '#libs/event-log/format';
import type { LogTail } from '#libs/event-log/tail';
import { type DisposableFile, openDisposable } from '#libs/sqlite/disposable';
import { isDamage } from '#libs/sqlite/errors';
import type { Projection, View } from './projection.js';

/** Unless a query waits, events gather this long, since one large transaction is much cheaper than many small. */
const GATHER_MILLISECONDS = 50;
/** A view that follows none of a stretch of events still saves its place this often. */
const MOST_UNSAVED_EVENTS = 5000;
const RETRY_MILLISECONDS = 1000;

export interface RunnerOptions {
  folder: string;
  tail: LogTail;
  onError: (error: unknown, view: string) => void;
}

/** Pulls the log into one view, in order. If the view fails it stops, and never skips an event. */
export class ProjectionRunner<Reader = unknown> {
  private length: number;
  private savedLength: number;
  private pulling: Promise<void> | undefined;
  private failed = false;
  private closed = false;
  private readonly reading: Database.Database;
  private readonly view: View<Reader>;
  private readonly subscription: Subscription;
  private readonly commit: (batch: StoredEvent[], last: StoredEvent) => void;
  /** The length of the log at the start. */
  private readonly readyAt: number;

  private constructor(
    readonly projection: Projection<Reader>,
    private readonly file: DisposableFile,
    private readonly options: RunnerOptions,
  ) {
    this.length = this.savedLength = file.progress.length;
    this.readyAt = options.tail.length;
    this.reading = new Database(file.db.name, { readonly: true });
    this.reading.pragma('cache_size = -1000');
    this.view = projection.open({ writing: file.db, reading: this.reading });
    this.commit = file.db.transaction((batch: StoredEvent[], last: StoredEvent) => {
      this.view.apply(batch);
      file.saveProgress(progressAt(last));
    });
    this.subscription = options.tail.length$
      .pipe(
        auditTime(GATHER_MILLISECONDS),
        switchMap(async () => (this.failed ? undefined : this.reach(options.tail.length - 1))),
        // A node that is not ready gets no queries, so it cannot count on one to try again after a failed read.
        retry({ delay: RETRY_MILLISECONDS }),
      )
      .subscribe();
  }

  static async open<Reader>(projection: Projection<Reader>, options: RunnerOptions): Promise<ProjectionRunner<Reader>> {
    const path = join(options.folder, `${projection.name}.sqlite`);
    const file = await openDisposable(path, projection.version, options.tail.log);
    if (file.progress.length === 0) await createTables(path, projection);
    return new ProjectionRunner(projection, file, options);
  }

  get reader(): Reader {
    return this.view.reader;
  }

  get status(): 'ready' | 'catching-up' | 'failed' {
    return this.failed ? 'failed' : this.length < this.readyAt ? 'catching-up' : 'ready';
  }

  /** How many events it has yet to take in. */
  get lag(): number {
    return Math.max(0, this.options.tail.length - this.length);
  }

  /** Undefined if the view already reflects this position, which spares most reads a turn of the event loop. */
  reach(position: number): Promise<void> | undefined {
    return this.length > position && !this.failed ? undefined : this.pullTo(position);
  }

  async close(): Promise<void> {
    this.closed = true;
    this.subscription.unsubscribe();
    await this.pulling?.catch(() => undefined);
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

  private fail(error: unknown): void {
    this.failed = true;
    this.file.damaged = isDamage(error);
    this.options.onError(error, this.projection.name);
  }

  private failure(): Refusal {
    const remedy = this.file.damaged
      ? 'Its file is damaged. Restart the server, which rebuilds it from the log.'
      : "The server's own log has the cause. Mend it and restart.";
    return new Refusal(
      'view-failed',
      `The view ${this.projection.name} failed after position ${this.length - 1}. ${remedy}`,
    );
  }

  private async pullTo(position: number): Promise<void> {
    while (this.length <= position || this.failed) {
      if (this.closed) throw new Refusal('shutting-down', 'The server is stopping. Try again shortly.');
      if (this.failed) throw this.failure();
      await (this.pulling ??= this.pullBatch().finally(() => (this.pulling = undefined)));
    }
  }

  private async pullBatch(): Promise<void> {
    // Lets other work in between batches, and lets the queries of one turn share a batch.
    await nextTurn();
    const events = await this.options.tail.read(this.length).catch((error: unknown) => {
      if (error instanceof DamagedLogError || error instanceof NewerLogError) {
        this.fail(error);
        throw this.failure();
      }
      this.options.onError(error, this.projection.name);
      throw new Refusal('store-unavailable', 'The log could not be read. Try again shortly.');
    });
    const last = events.at(-1);
    if (!last) return;
    const length = last.event.position + 1;
    const followed = events.filter(({ event }) => this.projection.follows(event.type));
    try {
      if (followed.length > 0 || length - this.savedLength >= MOST_UNSAVED_EVENTS) {
        this.commit(followed, last);
        this.savedLength = length;
      }
      this.length = length;
    } catch (error) {
      this.fail(error);
    }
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
