import type { LoggedEvent } from '#libs/api/routes/audit/events';
import { csvHeader, csvRow as rowOf, jsonCell } from '../../base/output/csv.js';
import type { Naming } from '../../base/people.js';

export const CSV_HEADER = csvHeader([
  'position',
  'time',
  'actor',
  'type',
  'subject',
  'agent',
  'data',
  'content',
  'via',
  'signedIn',
  'person',
]);

export function csvRow({ entry, content }: LoggedEvent, named: Naming): string {
  const { position, time, actor, via, signedIn, type, subject, data } = entry;
  const values = Object.fromEntries(Object.entries(content).map(([name, { value }]) => [name, value]));
  const agent = data.agent as string | undefined;
  const who = [via, signedIn && 'true', named(actor) === actor ? undefined : jsonCell(named(actor))];
  return rowOf([position, time, actor, type, subject, agent, jsonCell(data), jsonCell(values), ...who]);
}
