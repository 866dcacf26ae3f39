import stringWidth from 'string-width';
import { bold, dim, render } from './style.js';

type Cell = string | number | null | undefined;

function aligned(rows: Cell[][]): string[] {
  const widths: number[] = [];
  const measure = (cell: Cell, column: number): { text: string; width: number } => {
    const text = String(cell ?? '-').replaceAll('\t', ' ');
    const width = stringWidth(render(text, false));
    widths[column] = Math.max(widths[column] ?? 0, width);
    return { text, width };
  };
  const measured = rows.map((row) => row.map(measure));
  return measured.map((row) =>
    row
      .map(({ text, width }, column) => text + ' '.repeat((widths[column] ?? 0) - width))
      .join('  ')
      .trimEnd(),
  );
}

/** A row for each item, and a column for each heading. `whenEmpty` stands in for a table with no rows. */
export function table<Item>(items: Item[], columns: Record<string, (item: Item) => Cell>, whenEmpty: string): string[] {
  if (items.length === 0) return [whenEmpty];
  const cellsOf = (item: Item): Cell[] => Object.values(columns).map((cell) => cell(item));
  return aligned([Object.keys(columns).map((heading) => bold(heading.toUpperCase())), ...items.map(cellsOf)]);
}

/** A line for each label that has a value. */
export function details(values: Record<string, Cell>): string[] {
  const present = Object.entries(values).filter(([, value]) => value !== null && value !== undefined);
  return aligned(present.map(([label, value]) => [dim(label), value]));
}
