import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LoggedEvent } from '#libs/api/routes/audit/events';
import { VERSIONS } from '#libs/domain/events';

/** A folder for each release, with the `data` and the `export` that it wrote. */
export const FIXTURES = 'test/compatibility/fixtures';

export function exportedEvents(release: string): LoggedEvent[] {
  const lines = readFileSync(join(FIXTURES, release, 'export/events.jsonl'), 'utf8')
    .trimEnd()
    .split('\n');
  return lines.map((line) => JSON.parse(line));
}

/** The types that none of the events has at its present version. */
export function typesMissingFrom(events: LoggedEvent[]) {
  return [...VERSIONS]
    .filter(([type, { length }]) => !events.some(({ entry }) => entry.type === type && entry.version === length))
    .map(([type]) => type);
}
