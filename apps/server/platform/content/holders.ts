import type { Event } from '#libs/domain/kernel/event';
import type { Seal } from '#libs/domain/kernel/sealed';
import { decodeEntry } from '#libs/event-log/format';
import { scanLog } from '#libs/event-log/scan';
import type { LogTail } from '#libs/event-log/tail';

/** What names some pieces. */
export interface Holders {
  /** Those of the pieces that some event names. */
  seals: Seal[];
  runs: string[];
  cases: string[];
}

export function runOf({ data }: Event): string | undefined {
  return 'run' in data && typeof data.run === 'string' ? data.run : undefined;
}

/** For a restore, which knows nothing but the seals, and so reads the whole log. */
export async function holdersOf({ log, length }: LogTail, wanted: Set<Seal>): Promise<Holders> {
  const [seals, runs] = [new Set<Seal>(), new Set<string>()];
  const cases: string[] = [];
  for await (const texts of scanLog(log, 0, wanted.size > 0 ? length : 0)) {
    for (const text of texts) {
      // An entry's keys are sorted, so its own seals follow whatever `data` holds.
      const named = text.slice(text.lastIndexOf('"seals":')).match(/[0-9a-f]{64}/g);
      if (!named?.some((seal) => wanted.has(seal))) continue;
      for (const seal of named) if (wanted.has(seal)) seals.add(seal);
      const { event } = decodeEntry(text);
      const run = runOf(event);
      if (run !== undefined) runs.add(run);
      if (event.type === 'CaseAdded') cases.push(event.data.case);
    }
  }
  return { seals: [...seals], runs: [...runs], cases };
}
