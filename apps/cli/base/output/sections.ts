import { bold } from './style.js';

/** Text as it is, and anything else as JSON. */
export function valueLines(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  return (typeof value === 'string' ? value.trimEnd() : JSON.stringify(value, null, 2)).split(/\r?\n/);
}

export function indented(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

export function section(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ['', bold(title), ...indented(lines)];
}
