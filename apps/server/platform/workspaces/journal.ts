import { concatMap, filter, lastValueFrom } from 'rxjs';
import { JOURNALED } from '#libs/domain/audit/reapplying';
import type { DataOf } from '#libs/domain/kernel/event';
import type { EntryText, EventLog } from '#libs/event-log/event-log';
import { isOnLog, UnusableLogError } from '#libs/event-log/format';
import { scanLog } from '#libs/event-log/scan';
import type { LogTail } from '#libs/event-log/tail';
import { leafHash } from '#libs/proofs/hashes';
import { checksumOf, JournalFile, type Mark, NO_MARK } from './journal-file.js';

/** An entry's keys are sorted, so its own type follows whatever `data` holds. */
function isJournaled(entry: EntryText): boolean {
  const start = entry.lastIndexOf('"type":"') + '"type":"'.length;
  return Object.hasOwn(JOURNALED, entry.slice(start, entry.indexOf('"', start)));
}

/** Refuses a log that has lost what this node has seen of it. */
export async function requireAllSeen(log: EventLog, mark: Mark, name: string): Promise<void> {
  if (await isOnLog(log, mark)) return;
  const length = await log.length();
  const how = length === 0 ? 'is missing' : length < mark.length ? `holds only ${length}` : 'holds other events';
  throw new UnusableLogError(
    `This node has seen ${mark.length} events of "${name}", but the log ${how}. Check that this is the right store, and put back what was lost, such as a -wal file. If a backup was restored, or the events are gone, start once with --restored REASON, which goes on record.`,
  );
}

/**
 * What a node keeps of a log apart from it: how far it has seen it, so that it notices a loss, and the erasures and
 * revocations, which a restore must not undo. It is neither a view nor part of a backup.
 */
export class Journal {
  private readonly file: JournalFile;
  private mark: Mark;
  private following?: Promise<unknown>;

  constructor(
    path: string,
    private readonly log: EventLog,
  ) {
    this.file = new JournalFile(path);
    this.mark = this.file.markAtOpening;
  }

  get isEmpty(): boolean {
    return this.mark.length === 0;
  }

  requireContinued(name: string): Promise<void> {
    return requireAllSeen(this.log, this.mark, name);
  }

  /** Takes in the log up to this length. */
  async catchUp(length: number): Promise<void> {
    if (length <= this.mark.length) return;
    for await (const entries of scanLog(this.log, this.mark.length, length)) this.take(entries);
    this.file.writeMark(this.mark);
  }

  /** Takes in each commit before its commands are answered. */
  follow(tail: LogTail, onError: (error: unknown) => void): void {
    const step = (): Promise<void> | never[] => {
      try {
        const entries = tail.keptFrom(this.mark.length)?.map(({ text }) => text);
        if (!entries) return this.catchUp(tail.length).catch(onError);
        this.take(entries);
        this.file.writeMark(this.mark);
      } catch (error) {
        // The mark stays where it was, so the next commit tries again.
        onError(error);
      }
      return [];
    };
    const steps = tail.length$.pipe(
      filter((length) => length > this.mark.length),
      concatMap(step),
    );
    this.following = lastValueFrom(steps, { defaultValue: undefined });
  }

  /**
   * Begins again on a log that was put back, and gives all that the journal holds. The file keeps the old mark until
   * the next `catchUp`, so a restore that is cut short must be done again.
   */
  async rewind(length: number): Promise<Rewound> {
    const { file, mark: seen } = this;
    const inLog = new Set<EntryText>();
    this.mark = NO_MARK;
    for await (const entries of scanLog(this.log, 0, length)) for (const entry of this.take(entries)) inLog.add(entry);
    const { entries, isDamaged } = file.read();
    const knows = seen.length === 0 || isDamaged ? 'lost' : (await isOnLog(this.log, seen)) ? 'no-newer' : 'applied';
    return { journal: knows, entries: entries.map((text) => ({ text, isLost: !inLog.has(text) })) };
  }

  /** Close the tail first. */
  async close(): Promise<void> {
    await this.following;
    this.file.close();
  }

  /** Gives those that it kept. */
  private take(entries: EntryText[]): EntryText[] {
    const [last, kept] = [entries.at(-1), entries.filter(isJournaled)];
    if (last === undefined) return [];
    this.file.add(kept);
    this.mark = {
      length: this.mark.length + entries.length,
      hash: leafHash(last).toString('hex'),
      checksum: checksumOf(entries, this.mark.checksum),
    };
    return kept;
  }
}

export interface Rewound {
  journal: NonNullable<DataOf<'LogRestored'>['journal']>;
  entries: { text: EntryText; isLost: boolean }[];
}
