import { CsvError, type Info, parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { z } from 'zod';
import { Fault } from '#libs/agent-file/error';
import { type Entry, type Format, insertLines, LINE_END, withLf } from './format.js';

interface Row {
  cells: string[];
  /** Its last, counted from 1. */
  line: number;
}

/** A tab comes first, so that a file of one column is not cut at the commas of its sentences. */
const DELIMITERS = ['\t', ',', ';', '|'];
/** How far down the header may stand, below a title or notes. */
const HEADER_LINES = 20;
const OWN_COLUMNS = ['name', 'input', 'expected'];

/** A spreadsheet would run such a cell as a formula, unless an apostrophe leads it. */
const FORMULA = /^'*[=+\-@\t]/;
const guarded = (text: string): string => (FORMULA.test(text) ? `'${text}` : text);
const unguarded = (cell: string): string => (cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell);

function columnOf(heading: string): string {
  const name = heading.trim();
  return OWN_COLUMNS.find((own) => own === name.toLowerCase()) ?? name;
}

function rowsOf(source: string, delimiter: string, firstLine = 1): Row[] {
  const options = { delimiter, trim: true, relax_quotes: true, relax_column_count: true, info: true };
  let line = firstLine - 1;
  const rows: Row[] = [];
  try {
    parse(source, {
      ...options,
      on_record(row) {
        const { record: cells, info } = row as unknown as { record: string[]; info: Info };
        line = firstLine - 1 + info.lines;
        if (cells.some(Boolean)) rows.push({ cells, line });
        return null;
      },
    });
    return rows;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new Fault('A quoted cell does not end where it should. Inside one, write a quote twice: "".', line + 1);
  }
}

/** The header is the first line with a cell "input", and tells the delimiter. */
function sheetOf(text: string): { delimiter: string; header: Row; columns: string[]; rows: Row[] } {
  const lines = text.split(LINE_END);
  for (const [at, line] of lines.slice(0, HEADER_LINES).entries()) {
    const delimiter = DELIMITERS.find((each) =>
      line.split(each).some((cell) => columnOf(cell.replaceAll('"', '')) === 'input'),
    );
    if (!delimiter) continue;
    const [header, ...rows] = rowsOf(lines.slice(at).join('\n'), delimiter, at + 1) as [Row, ...Row[]];
    const columns = header.cells.map(columnOf);
    const twice = columns.find((column, index) => column && columns.indexOf(column) < index);
    if (twice) throw new Fault(`There are two columns "${twice}". Keep one.`, header.line);
    return { delimiter, header, columns, rows };
  }
  throw new Fault('There is no column "input". Begin the file with a header, such as: name,input,expected');
}

function entryOf(columns: string[], { cells, line }: Row): Entry {
  const stray = cells.findIndex((cell, at) => cell && !columns[at]);
  if (stray >= 0)
    throw new Fault(`Column ${stray + 1} has no heading. Give it one, or quote the cell that holds a delimiter.`, line);
  const filled = cells.flatMap((cell, at) => (cell ? [[columns[at]!, unguarded(cell)] as const] : []));
  const { name, input, expected, ...variables } = Object.fromEntries(filled);
  if (input === undefined) throw new Fault('The cell "input" is empty.', line);
  // Any other column is a variable, so it is the name that says which run a row was made from.
  const run = z.guid().safeParse(name).data;
  return { value: { name, input, expected, variables, run }, line: () => line };
}

export const csv = (newDelimiter: string): Format => ({
  entries(text) {
    if (!text.trim()) return [];
    const { columns, rows } = sheetOf(text);
    // Where two files were joined, the header comes again.
    const isHeader = ({ cells }: Row): boolean => cells.map(columnOf).join() === columns.join();
    return rows.filter((row) => !isHeader(row)).map((row) => entryOf(columns, row));
  },

  append(typed, { run, input, expected, variables }) {
    if (typeof input !== 'string') throw new Fault('The input of that run is not text. Keep it in YAML or JSON.');
    const text = typed.trim() ? typed : `${OWN_COLUMNS.join(newDelimiter)}\n`;
    const { header, columns, rows, ...sheet } = sheetOf(text);
    const values = new Map(Object.entries({ ...variables, name: run, input, ...(expected && { expected }) }));
    const added = [...values.keys()].filter((column) => !columns.includes(column));
    const delimiter = columns.length > 1 ? sheet.delimiter : newDelimiter;
    const written = (cells: string[]): string => stringify([cells], { delimiter, quoted_match: /^\s|\s$/, eof: false });

    // Each line is followed by its line end, which stays as it is.
    const parts = text.split(/(\r\n?|\n)/);
    if (added.length > 0) {
      for (const row of [header, ...rows]) {
        const at = 2 * (row.line - 1);
        const filler = Array<string>(Math.max(0, columns.length - row.cells.length) + added.length).fill('');
        // With one column there was no delimiter yet, so a cell may hold the new one unquoted.
        if (columns.length === 1 && !/"\s*$/.test(parts[at]!)) parts[at] = written(row.cells);
        parts[at] += delimiter + (row === header ? written(added) : filler.join(delimiter));
      }
    }
    const widened = parts.join('');
    const cells = [...columns, ...added].map((column) => guarded(withLf(values.get(column) ?? '')));
    return insertLines(widened, widened.length, `${written(cells)}\n`);
  },
});
