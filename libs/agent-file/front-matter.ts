import { Fault } from './error.js';
import { lineAt } from './text.js';

const OPENING = /^\s*---(?:ya?ml)?[^\S\n]*(?=\n|$)/;
const CLOSING = /\n---[^\S\n]*(?:\n|$)/;
const KEY = /^\s*(?:\{\s*)?["']?[\w$][\w.-]*["']?\s*:/;
const LIMITING_KEY = /^(?:tools|gates)[ \t]*:/m;

/** The length of the HTML comments that a text starts with, such as a licence or a generator's mark. */
export function lengthOfComments(text: string): number {
  return [...text.matchAll(/\s*<!--[^]*?-->/gy)].reduce((length, [comment]) => length + comment.length, 0);
}

function startsWithKey(yaml: string): boolean {
  return KEY.test(yaml.split('\n').find((line) => /^\s*[^\s#]/.test(line)) ?? '');
}

/** Below the first line "---" may be a rule in the instructions, so there it opens front matter only if keys follow. */
export function opensWithKeys(text: string): boolean {
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined) return false;
  const [yaml = ''] = text.slice(opening.length).split(CLOSING, 1);
  return startsWithKey(yaml) || LIMITING_KEY.test(yaml);
}

/** Taken for instructions, front matter below a heading or with no opening line would leave the agent every tool. */
function refuseMisplaced(text: string): void {
  const [unfenced = ''] = text.split(/^ *(?:```|~~~)/m, 1);
  const misplaced = unfenced
    .split(CLOSING, 3)
    .slice(0, -1)
    .find((block) => startsWithKey(block) && LIMITING_KEY.test(block));
  if (misplaced === undefined) return;
  throw new Fault(
    'This reads as front matter, which must open the file with a line of "---". If it is part of the instructions, start the file with two such lines.',
    lineAt(text, text.indexOf(misplaced)),
  );
}

/** Splits Markdown. Blank lines stand in for all that precedes the YAML, so its line numbers are the file's. */
export function splitFrontMatter(text: string): { yaml: string; body: string } {
  const comments = lengthOfComments(text);
  const opening = OPENING.exec(text.slice(comments))?.[0];
  if (opening === undefined || (comments > 0 && !opensWithKeys(text.slice(comments)))) {
    refuseMisplaced(text);
    return { yaml: '', body: text };
  }

  const line = lineAt(text, comments + opening.length);
  const rest = text.slice(comments + opening.length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new Fault('The front matter that opens here is never closed. End it with a line of "---".', line);
  return {
    yaml: '\n'.repeat(line - 1) + rest.slice(0, closing.index + 1),
    body: rest.slice(closing.index + closing[0].length),
  };
}
