import { createInterface } from 'node:readline';
import { Option } from 'commander';
import type { Context } from './client-command.js';
import { Failure } from './errors.js';
import { printable } from './output/style.js';
import { type Lines, warn } from './output/terminal.js';

export function canAsk(): boolean {
  return process.stdin.isTTY;
}

/** Anything but a yes is a no, the end of input included. */
export async function ask(question: string): Promise<boolean> {
  process.stderr.write(`${printable(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (answer.done) warn('');
  return !answer.done && /^y(es)?$/i.test(answer.value.trim());
}

/** Empty at the end of input. */
export async function readLine(question: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr, prompt: '> ' });
  warn(question);
  lines.prompt();
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return answer.done ? '' : answer.value.trim();
}

export interface Yes {
  yes?: boolean;
}

export function yesOption(): Option {
  return new Option('-y, --yes', 'do not ask, even on a terminal');
}

/** Shows what is about to happen and, on a terminal, waits for a yes. */
export async function confirm({ say }: Context, { yes }: Yes, preview: Lines, question: string): Promise<void> {
  const lines = [preview, ''].flat();
  if (yes || !canAsk()) return say(lines);
  warn(lines);
  if (!(await ask(question))) throw new Failure('Cancelled. Nothing was changed.');
}
