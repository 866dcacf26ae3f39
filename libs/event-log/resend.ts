import type { EntryText, EventLog } from './event-log.js';

/** What an append comes to when the log was not as long as it expected: it may be a resend of what is there. */
export async function outcomeOfLateAppend(log: EventLog, at: number, entries: EntryText[]): Promise<'ok' | 'conflict'> {
  const present = await log.read(at, entries.length);
  return entries.every((entry, index) => entry === present[index]) ? 'ok' : 'conflict';
}
