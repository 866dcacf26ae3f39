import { extname } from 'node:path';
import { Fault } from './error.js';
import { lengthOfComments, opensWithKeys } from './front-matter.js';
import { lineAt } from './text.js';

export type Format = 'json' | 'yaml' | 'markdown';

const FORMATS: Record<string, Format> = { '.json': 'json', '.yaml': 'yaml', '.yml': 'yaml' };

/** A pipe has no extension, and a configuration that comes through one must not be taken for instructions. */
function formatOfPiped(text: string): Format {
  if (/^\s*\{/.test(text) && /"instructions"\s*:/.test(text)) return 'json';
  const firstLine = text.split('\n').find((line) => line.trim() !== '' && !line.startsWith('#')) ?? '';
  return /^[\w-]+:/.test(firstLine) && /^instructions:/m.test(text) ? 'yaml' : 'markdown';
}

export function formatOf(path: string, text: string): Format {
  const extension = extname(path).toLowerCase();
  return extension === '' ? formatOfPiped(text) : (FORMATS[extension] ?? 'markdown');
}

/** Front matter inside a fence would pass for instructions, and leave the agent with every tool. */
export function refuseCodeFence(text: string, format: Format): void {
  const start = lengthOfComments(text);
  const [opening, fence] = /^\s*(```|~~~).*/.exec(text.slice(start)) ?? [];
  if (opening === undefined) return;
  const inside = text.slice(start + opening.length);
  if (format === 'markdown' && !opensWithKeys(inside.slice(lengthOfComments(inside)))) return;
  const line = lineAt(text, start + opening.length);
  throw new Fault(`The file is wrapped in a code fence. Remove the lines of "${fence}" around it.`, line);
}
