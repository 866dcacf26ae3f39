import { extname } from 'node:path';
import { Fault } from './error.js';
import { lineAt } from './text.js';

export type Format = 'json' | 'yaml' | 'markdown';

const FORMATS: Record<string, Format> = { '.json': 'json', '.yaml': 'yaml', '.yml': 'yaml' };

/** A pipe has no extension, and a configuration that comes through one must not be taken for instructions. */
function formatOfPiped(text: string): Format {
  if (/^\s*\{/.test(text) && /"instructions"\s*:/.test(text)) return 'json';
  const firstLine = text.split('\n').find((line) => line.trim() !== '' && !line.startsWith('#')) ?? '';
  return /^\w+:/.test(firstLine) && /^instructions:/m.test(text) ? 'yaml' : 'markdown';
}

export function formatOf(path: string, text: string): Format {
  const extension = extname(path).toLowerCase();
  return extension === '' ? formatOfPiped(text) : (FORMATS[extension] ?? 'markdown');
}

/** Front matter behind one of these would pass for instructions, and leave the agent with every tool. */
export function refuseWrapping(text: string, format: Format): void {
  const [, blank = '', fence, comment] = /^(\s*)(?:(```.*)|(<!--[^]*?-->))?/.exec(text) ?? [];
  const hidesFrontMatter = /^\s*---[ \t]*\n\w+:/.test(text.slice(blank.length + (fence ?? comment ?? '').length));
  const line = lineAt(text, blank.length);
  if (fence && (format !== 'markdown' || hidesFrontMatter))
    throw new Fault('The file is wrapped in a code fence. Remove the lines of "```" around it.', line);
  if (comment && hidesFrontMatter) throw new Fault('Front matter must come first. Move this comment below it.', line);
}
