import type { Logger } from 'pino';
import { firstValueFrom, from, timeout } from 'rxjs';
import { lastErasureIn } from '#libs/domain/kernel/erased';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { EventLog } from '#libs/event-log/event-log';
import { entriesAt } from '#projections/timeline/entries';
import type { Workspace } from '../workspaces/workspace.js';

/** The latest erasure that a workspace has cleared or is clearing. To clear it again would wait for a backup anew. */
const clearings = new WeakMap<EventLog, { position: number; done: Promise<void> }>();

/** A large erasure is several events in a row, which end at this position. */
async function clear(log: EventLog, last: number): Promise<void> {
  for (let position = last, command; ; position--) {
    const [entry] = await entriesAt(log, [position]);
    if (entry?.type !== 'ContentErased' || entry.command !== (command ??= entry.command)) return;
    await log.erase(entry.data.seals);
  }
}

/**
 * Clears the pieces of the latest erasure from the store. No erasure is recorded before the one before it is
 * cleared, so only the latest can be unfinished, whatever was killed and whichever node recorded it. When the wait is
 * over it refuses, and the clearing goes on.
 */
export async function clearLastErasure(
  { writer, log }: Pick<Workspace, 'writer' | 'log'>,
  logger: Logger,
  waitMilliseconds: number,
): Promise<void> {
  const position = lastErasureIn(writer.state);
  if (position === 0) return;
  let clearing = clearings.get(log);
  if (clearing?.position !== position) {
    clearings.set(log, (clearing = { position, done: clear(log, position) }));
    clearing.done.catch((error: unknown) => {
      clearings.delete(log);
      logger.error({ err: error, position }, 'erased content could not be cleared from the store');
    });
  }
  await firstValueFrom(from(clearing.done).pipe(timeout(waitMilliseconds))).catch(() => {
    throw new Refusal(
      'erasure-unfinished',
      `The erasure at position ${position} is on record and its text is not served, but the store has not cleared it. A backup may be reading the log. Send this again shortly.`,
    );
  });
}
