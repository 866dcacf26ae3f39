import { erase } from '#libs/domain/audit/decisions';
import { revokeAgain, stillOwed } from '#libs/domain/audit/reapplying';
import { isErased } from '#libs/domain/kernel/erased';
import type { Event } from '#libs/domain/kernel/event';
import { decodeEntry } from '#libs/event-log/format';
import { entriesAt } from '#projections/timeline/entries';
import { holdersOf } from '../content/holders.js';
import type { Journal } from './journal.js';
import type { Workspace } from './workspace.js';

const CLEARING_MILLISECONDS = 10 * 60_000;
const BY_HAND = 'Erase again what was erased since the backup, and revoke again what was revoked.';
const WHAT_THE_JOURNAL_KNEW = {
  applied: 'The erasures and revocations since the backup were applied again.',
  'no-newer': `This node's journal holds nothing newer than the log. If it was put back too: ${BY_HAND}`,
  lost: `This node's journal of erasures and revocations is lost or damaged. ${BY_HAND}`,
};

export const NO_JOURNAL = `This node has no journal of the log, as is usual for a new node or after an upgrade, and makes one. If the log is from a backup: ${BY_HAND}`;

/** Puts a restore on record, and applies again the erasures and revocations that it undid. */
export async function restore(workspace: Workspace, journal: Journal, reason: string): Promise<void> {
  const { tail, log, logger } = workspace;
  const { journal: knew, entries } = await journal.rewind(tail.length);
  const lost = stillOwed(entries.map(({ text, isLost }) => ({ event: decodeEntry(text).event, isLost })));
  await workspace.checkpoints.recordRestore(reason, knew);

  const first = tail.length;
  // A command each, since a webhook's new secret follows from its command.
  for (const event of lost) await workspace.runAsServer((context) => revokeAgain(context, event, lost));
  await eraseAgain(workspace, lost);
  const appended = await entriesAt(
    log,
    Array.from({ length: tail.length - first }, (_, index) => first + index),
  );
  logger.warn({ appended: appended.map(({ type, subject }) => `${type} ${subject}`) }, WHAT_THE_JOURNAL_KNEW[knew]);
}

async function eraseAgain(workspace: Workspace, lost: Event[]): Promise<void> {
  const erasures = lost.filter((event) => event.type === 'ContentErased');
  const seals = erasures.flatMap(({ data }) => data.seals).filter((seal) => !isErased(workspace.writer.state, seal));
  const holders = await holdersOf(workspace.tail, new Set(seals));
  if (holders.seals.length === 0) return;
  await workspace.erasures.clear(CLEARING_MILLISECONDS);
  const reason = `Erased again after a restore. First erased by ${[...new Set(erasures.map(({ actor }) => actor))].join(', ')}.`;
  await workspace.runAsServer((context) => erase(context, { ...holders, reason }, 'stops'));
  await workspace.erasures.clear(CLEARING_MILLISECONDS);
}
