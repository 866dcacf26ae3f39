import type { Check } from '#libs/configuration/schema';
import { listedName } from '#libs/configuration/tool-names';

/** What a check may look at. */
export interface Subject {
  output: unknown;
  /** The names of the tools that the run called. */
  tools: string[];
  /** Those that its transcript has results of. */
  answered?: string[];
  /** The index of a step of its transcript that could not be read. */
  firstUnread?: number;
}

export interface Finding {
  passed: boolean;
  reason: string;
}

/** It has no pattern and no schema, so its cost follows from its size and the output's. */
export type PlainCheck = Exclude<Check, { pattern: string } | { schema: object }>;

export function isPlain(check: Check): check is PlainCheck {
  return !('pattern' in check || 'schema' in check);
}

export function findPlain(check: PlainCheck, subject: Subject): Finding {
  if ('tool' in check) {
    const found = wasCalled(check.tool, subject);
    return { passed: found === (check.kind === 'tool-called'), reason: `The tool was ${found ? '' : 'not '}called.` };
  }
  const fold = (text: string): string => normalised(check.ignoreCase ? text.toLowerCase() : text);
  const found = fold(textOf(subject.output)).includes(fold(check.text));
  const reason = `The output ${found ? 'contains' : 'does not contain'} the text.`;
  return { passed: found === (check.kind === 'contains'), reason };
}

/** A long run of combining marks takes quadratic time, and cannot be interrupted. Unicode's stream-safe form breaks it up. */
function normalised(text: string): string {
  return text.replace(/\p{M}{30}(?=\p{M})/gu, '$&\u034f').normalize('NFC');
}

/** Throws where the transcript leaves it open, since either verdict could be false. */
function wasCalled(tool: string, { tools, answered = [], firstUnread }: Subject): boolean {
  // Providers refuse a dot in a tool's name, so a transcript has the gateway's name for it, or often "_" in its place.
  const names = [tool, listedName(tool), tool.replaceAll('.', '_')];
  if (names.some((name) => tools.includes(name))) return true;
  if (firstUnread !== undefined)
    throw new Error(
      `Step ${firstUnread} of the transcript is in a form that Revline cannot read, so it may hold a call`,
    );
  if (names.some((name) => answered.includes(name)))
    throw new Error('The transcript has a result of the tool, but not the call');
  return false;
}

export function textOf(output: unknown): string {
  return typeof output === 'string' ? output : output === null ? '' : JSON.stringify(output);
}
