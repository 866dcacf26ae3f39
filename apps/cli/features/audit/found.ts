import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { utf8Of } from '#libs/agent-file/text';
import type { Finding } from '#libs/api/routes/audit/audit';
import { Failure, UsageError } from '../../base/errors.js';
import { readBytes } from '../../base/local-files.js';
import { shellWord } from '../../base/output/words.js';
import { canAsk } from '../../base/prompt.js';

/** What `search` hands to `erase`. It is written as `41:note`, and holds no content. */
export type Found = Pick<Finding, 'position' | 'pieces'>;

const MOST_ON_A_COMMAND_LINE = 20;
const MOST_BYTES_IN_A_FILE = 256 * 2 ** 20;

export function parseFound(word: string): Found | undefined {
  const [, position, piece] = /^(\d{1,15}):(\w+)$/.exec(word) ?? [];
  return piece === undefined ? undefined : { position: Number(position), pieces: [piece] };
}

/** The arguments with which `erase` takes exactly these pieces. Many go into a temporary file. */
export async function asArguments(found: Found[]): Promise<string> {
  const words = found.flatMap(({ position, pieces }) => pieces.map((piece) => `${position}:${piece}`));
  if (words.length <= MOST_ON_A_COMMAND_LINE) return words.join(' ');
  const file = join(await mkdtemp(join(tmpdir(), 'revline-')), 'found');
  await writeFile(file, `${words.join('\n')}\n`, { mode: 0o600 });
  return `--found ${shellWord(file)}`;
}

async function readText(file: string): Promise<string> {
  return utf8Of(await readBytes(file, MOST_BYTES_IN_A_FILE)).replace(/\r(?!\n)/g, '\n');
}

export async function readFound(file: string): Promise<Found[]> {
  const lines = (await readText(file)).split('\n');
  const found = lines.flatMap((line, index) => {
    const piece = line.trim() === '' ? [] : parseFound(line.trim());
    if (piece) return piece;
    throw new Failure(`Line ${index + 1} of ${file} is not a position and a piece, such as 41:note.`);
  });
  if (found.length === 0) throw new Failure(`${file} lists no piece.`);
  return found;
}

/** From standard input, which keeps it out of the shell's history and the process list. */
export async function textFromInput(question: string): Promise<string> {
  const text = (canAsk() ? await typedLine(question) : await readText('-')).trim();
  if (text === '') throw new UsageError('Give the text on standard input.');
  return text;
}

async function typedLine(question: string): Promise<string> {
  process.stderr.write(question);
  const lines = createInterface({ input: process.stdin });
  const line = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return line.done ? '' : line.value;
}
