import type { Logger } from 'pino';
import { firstValueFrom, from, timeout } from 'rxjs';
import { lastErasureIn } from '#libs/domain/kernel/erased';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { RecordReader } from '#libs/domain/kernel/state';
import type { EventLog } from '#libs/event-log/event-log';
import { entriesAt } from '#projections/timeline/entries';

/** A large erasure is several events in a row, which end at this position. */
async function clear(log: EventLog, last: number): Promise<void> {
  for (let position = last, command; ; position--) {
    const [entry] = await entriesAt(log, [position]);
    if (entry?.type !== 'ContentErased' || entry.command !== (command ??= entry.command)) return;
    await log.erase(entry.data.seals);
  }
}

export class Erasures {
  /** The latest that was cleared or is being cleared. To clear it again would wait for a backup anew. */
  private latest?: { position: number; done: Promise<void> };

  constructor(
    private readonly log: EventLog,
    private readonly state: () => RecordReader,
    private readonly logger: Logger,
  ) {}

  /**
   * Clears the pieces of the latest erasure from the store. No erasure is recorded before the one before it is
   * cleared, so only the latest can be unfinished, whatever was killed and whichever node recorded it. When the wait is
   * over it refuses, and the clearing goes on.
   */
  async clear(waitMilliseconds: number): Promise<void> {
    const position = lastErasureIn(this.state());
    if (position === 0) return;
    let clearing = this.latest;
    if (clearing?.position !== position) {
      this.latest = clearing = { position, done: clear(this.log, position) };
      clearing.done.catch((error: unknown) => {
        this.latest = undefined;
        this.logger.error({ err: error, position }, 'erased content could not be cleared from the store');
      });
    }
    await firstValueFrom(from(clearing.done).pipe(timeout(waitMilliseconds))).catch(() => {
      throw new Refusal(
        'erasure-unfinished',
        `The erasure at position ${position} is on record and its text is not served, but the store has not cleared it. A backup may be reading the log. Send this again shortly.`,
      );
    });
  }
}
