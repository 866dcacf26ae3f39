import { stringify } from 'csv-stringify/sync';
import { printable } from './style.js';
import { asJson } from './terminal.js';

type Cell = string | number | boolean | null | undefined;

/** Excel holds 32,767 characters in a cell, and spills the rest into rows of its own. */
const LONGEST_CELL = 32_000;

/** Text that a spreadsheet would turn into a number or a date, and so lose: a long id, `007`, `1e5` or `3-4`. */
const WOULD_CHANGE = /^(?![1-9]\d{0,10}$|0$)\s*(?:[\d\s.,:/%-]*\d[\s%]*|[\d.]+e[+-]?\d+)$/i;

/** The same for a date with its month's name, a time of day and a sum of money: `SEPT2`, `9:30 pm` or `$5`. */
const WOULD_BE_READ =
  /^(?=.*\d)[\d\s.,:/-]*(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?|[ap]m|\p{Sc})[\d\s.,:/-]*$/iu;

function textCell(text: string): string {
  const shown = printable(text);
  const isMarked = [WOULD_CHANGE, WOULD_BE_READ].some((form) => form.test(shown.slice(0, 100)));
  // A spreadsheet that splits at semicolons begins a new cell after each.
  const safe = (isMarked ? `'${shown}` : shown).replace(/;(?=[\s"]*[=+@-])/g, ";'");
  if (safe.length <= LONGEST_CELL) return safe;
  return `${safe.slice(0, LONGEST_CELL).replace(/\p{Surrogate}$/u, '')}… (cut: --json has it whole)`;
}

/** Semicolons are escaped too, since some spreadsheets split at them. */
export function jsonCell(value: unknown): string {
  return asJson(value).replaceAll(';', '\\u003b');
}

/** No cell becomes a formula, and none breaks its row. */
export function csvRow(cells: Cell[]): string {
  const shown = cells.map((cell) => (typeof cell === 'string' ? textCell(cell) : cell));
  return stringify([shown], { escape_formulas: true, cast: { boolean: String } });
}

/** Without the byte order mark, Excel reads the file in a local code page. */
export function csvHeader(names: string[]): string {
  return `\ufeff${csvRow(names)}`;
}
