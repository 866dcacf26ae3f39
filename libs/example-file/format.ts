import type { Example } from '#libs/api/routes/trials';

/** An example as a file has it, not yet checked. */
export interface Entry {
  value: unknown;
  line?: () => number;
}

export type NewExample = Pick<Example, 'input' | 'variables'> & { run: string; expected?: string };

/** A file's text has no byte-order mark here, and any line ends. Both methods throw a Fault. */
export interface Format {
  entries(text: string): Entry[];
  /** Leaves what is there as it was typed. */
  append(text: string, example: NewExample): string;
}

export const LINE_END = /\r\n?|\n/g;

export const withLf = (text: string): string => text.replace(LINE_END, '\n');

/** Puts lines in at an offset, with the line ends that the text has. */
export function insert(text: string, offset: number, lines: string): string {
  const [lineEnd = '\n'] = text.match(LINE_END) ?? [];
  return text.slice(0, offset) + lines.replaceAll('\n', lineEnd) + text.slice(offset);
}

export function insertLines(text: string, offset: number, lines: string): string {
  return insert(text, offset, offset === 0 || /[\r\n]/.test(text.charAt(offset - 1)) ? lines : `\n${lines}`);
}

export const NOT_A_LIST =
  'Expected a list of examples, each with an "input". It may stand under the one key "examples".';
