import type { LoggedEvent } from '#libs/api/routes/audit/events';
import { csvHeader, csvRow as rowOf, jsonCell } from '../../base/output/csv.js';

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
]);

export function csvRow({ entry: { position, time, actor, via, type, subject, data }, content }: LoggedEvent): string {
  const values = Object.fromEntries(Object.entries(content).map(([name, { value }]) => [name, value]));
  const agent = data.agent as string | undefined;
  return rowOf([position, time, actor, type, subject, agent, jsonCell(data), jsonCell(values), via]);
}
