import type { RecallTotals } from '#libs/api/routes/audit/recall';
import { count } from './words.js';

type Filters = Partial<Record<'since' | 'until' | 'tool' | 'issues', string>>;

export function isFiltered({ since, until, tool, issues }: Filters): boolean {
  return [since, until, tool, issues].some(Boolean);
}

/** How much there is to look at, in whole sentences. */
export function recallWords(revision: number, totals: RecallTotals, filters: Filters = {}): string {
  const { runs, users, writes, transcriptWrites, stale, unread, erased, atLeast } = totals;
  const subject = `${isFiltered(filters) ? 'Within these filters, revision' : 'Revision'} ${revision}`;
  if (runs === 0 && !atLeast) return `${subject} has had no production runs.`;
  const served = users > 0 ? count(users, 'user') : 'no named user';
  return [
    `${subject} had ${atLeast ? 'at least ' : ''}${count(runs, 'run')} for ${served}, and made ${count(writes, 'real write')} through the gateway.`,
    transcriptWrites > 0 && `Transcripts alone tell of ${count(transcriptWrites, 'call')} that may have written.`,
    unread > 0 && `${count(unread, 'transcript')} may tell of writes that are not counted.`,
    stale > 0 && `${count(stale, 'run')} started after it was withdrawn.`,
    erased > 0 && `${count(erased, 'run')} lost content to erasure.`,
    atLeast && 'The count stopped there, but the list is whole.',
  ]
    .filter(Boolean)
    .join(' ');
}
