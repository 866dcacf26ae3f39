import { stringify } from 'csv-stringify/sync';
import type { LoggedEvent } from '#libs/api/routes/audit/events';
import { printable } from '../../base/output/style.js';
import { asJson } from '../../base/output/terminal.js';

export const CSV_HEADER = stringify([
  ['position', 'time', 'actor', 'type', 'subject', 'agent', 'data', 'content', 'via'],
]);

/**
 * No cell becomes a formula. Free text stands only inside JSON, where semicolons are escaped too, since some
 * spreadsheets split at them.
 */
export function csvRow({ entry: { position, time, actor, via, type, subject, data }, content }: LoggedEvent): string {
  const values = Object.fromEntries(Object.entries(content).map(([name, { value }]) => [name, value]));
  const json = [data, values].map((value) => printable(asJson(value)).replaceAll(';', '\\u003b'));
  return stringify([[position, time, actor, type, subject, data.agent, ...json, via]], { escape_formulas: true });
}
