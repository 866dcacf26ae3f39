import type Database from 'better-sqlite3';
import type { DisposableFile } from '#libs/event-log/disposable';
import { progressAt, type StoredEvent } from '#libs/event-log/format';
import type { Projection, View } from './projection.js';

/**
 * Takes batches into a view's file. Many share one transaction, since a commit writes every page that they touched,
 * and batch after batch touches the same ones.
 */
export class ViewWriter<Reader = unknown> {
  /** How many events it has taken in. */
  length: number;
  private savedLength: number;
  private last: StoredEvent | undefined;
  readonly view: View<Reader>;

  constructor(
    private readonly projection: Projection<Reader>,
    private readonly file: DisposableFile,
    reading: Database.Database,
    /** Bounds the replay after a crash. */
    private readonly mostUnsaved: number,
    private readonly onSaved?: () => void,
  ) {
    this.length = this.savedLength = file.progress().length;
    this.view = projection.open({ writing: file.db, reading });
  }

  /** How many events the reading connection reflects. */
  get readableLength(): number {
    return this.file.db.inTransaction ? this.savedLength : this.length;
  }

  /** The events must follow on from those taken in, or overlap them. After a throw it must not be used again. */
  take(events: StoredEvent[]): void {
    const last = events.at(-1);
    if (!last || last.event.position < this.length) return;
    const followed = events.filter(({ event }) => event.position >= this.length && this.projection.follows(event.type));
    if (followed.length > 0) this.inTransaction(() => this.view.apply(followed));
    this.last = last;
    this.length = last.event.position + 1;
    if (this.length - this.savedLength >= this.mostUnsaved) this.save();
  }

  /** Another thread has written the file, so it is read from where that has come. */
  followFile(): void {
    this.length = this.savedLength = this.file.progress().length;
    this.view.forget?.();
    this.onSaved?.();
  }

  /** Commits the rows together with their checkpoint. */
  save(): void {
    const { last, file } = this;
    if (!last || this.savedLength === this.length) return;
    this.inTransaction(() => {
      file.saveProgress(progressAt(last));
      file.db.exec('COMMIT');
    });
    this.savedLength = this.length;
    this.onSaved?.();
  }

  private inTransaction(work: () => void): void {
    const { db } = this.file;
    try {
      if (!db.inTransaction) db.exec('BEGIN');
      work();
    } catch (error) {
      this.length = this.savedLength;
      if (db.inTransaction) db.exec('ROLLBACK');
      throw error;
    }
  }
}
