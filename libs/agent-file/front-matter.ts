import { Fault } from './error.js';
import { lineAt } from './text.js';

const OPENING = /^\s*---(?:ya?ml)?[^\S\n]*(?=\n|$)/;
const CLOSING = /\n---[^\S\n]*(?:\n|$)/;

/** Splits Markdown. Blank lines stand in for all that precedes the YAML, so its line numbers are the file's. */
export function splitFrontMatter(text: string): { yaml: string; body: string } {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return { yaml: '', body: text };

  const line = lineAt(text, start);
  const rest = text.slice(start);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new Fault('The front matter that opens here is never closed. End it with a line of "---".', line);
  return {
    yaml: '\n'.repeat(line - 1) + rest.slice(0, closing.index + 1),
    body: rest.slice(closing.index + closing[0].length),
  };
}
