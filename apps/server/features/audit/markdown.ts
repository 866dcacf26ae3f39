import { textChart } from '#libs/wording/rate-chart';
import type { Cell, Markup } from './markup.js';

/** Text on one line, in which nothing becomes markup, HTML or a link. */
function plain(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~&#$@]|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}

/** A fence that the text cannot close. */
function fenced(language: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

function table<Item>(items: Item[], columns: Record<string, (item: Item) => Cell>): string {
  if (items.length === 0) return 'None.';
  const row = (cells: Cell[]): string => `| ${cells.map((cell) => plain(String(cell ?? '-'))).join(' | ')} |`;
  const headings = Object.keys(columns);
  const rows = items.map((item) => row(Object.values(columns).map((cell) => cell(item))));
  return [row(headings), row(headings.map(() => '---')), ...rows].join('\n');
}

export const markdown: Markup = {
  heading: (level, text) => `${'#'.repeat(level)} ${plain(text)}`,
  paragraph: plain,
  list: (items) => items.map((item) => `- ${plain(item)}`).join('\n'),
  table,
  diff: (patch) => fenced('diff', patch),
  chart: (report) => fenced('text', textChart(report)),
};
