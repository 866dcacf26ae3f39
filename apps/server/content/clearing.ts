import { lastErasureIn } from '#libs/domain/audit/state';
import type { Event } from '#libs/domain/events';
import { Refusal } from '#libs/domain/refusal';
import type { Logger } from 'pino';
import { entriesAt } from '../events/read.js';
import type { Workspace } from '../workspace/workspace.js';

/**
 * Clears the pieces of the latest erasure from the store. No erasure is recorded before the one before it is
 * cleared, so only the latest can be unfinished, whatever was killed and whichever node recorded it.
 */
export async function clearLastErasure(
  { writer, log }: Pick<Workspace, 'writer' | 'log'>,
  logger: Logger,
): Promise<void> {
  const position = lastErasureIn(writer.state);
  if (position === 0) return;
  try {
    const [{ data }] = (await entriesAt(log, [position])) as [Event<'ContentErased'>];
    await log.erase(data.seals);
  } catch (error) {
    logger.error({ err: error, position }, 'erased content could not be cleared from the store');
    throw new Refusal(
      'erasure-unfinished',
      `The erasure at position ${position} is on record and its text is not served, but the store has not cleared it. A backup may be reading the log. Send this again shortly.`,
    );
  }
}
