import { setImmediate as nextTurn } from 'node:timers/promises';
import type { EntryText, EventLog } from './event-log.js';

const BATCH = 500;

/** The entries at the positions [from, to), letting other work in between batches. */
export async function* scanLog(
  log: EventLog,
  from: number,
  to: number,
  batch = BATCH,
): AsyncGenerator<EntryText[], void> {
  while (from < to) {
    const texts = await log.read(from, Math.min(batch, to - from));
    if (texts.length === 0) throw new Error(`The log is damaged: position ${from} is missing.`);
    yield texts;
    from += texts.length;
    await nextTurn();
  }
}
