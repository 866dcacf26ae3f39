import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { AgentFileError } from './error.js';

export interface Commit {
  commit: string;
  /** The author's date, in RFC 3339. */
  date: string;
  subject: string;
}

/** Makes `git log` print what `commitIn` reads, whatever is configured. */
export const COMMIT_FORMAT = ['-z', '--format=%H %aI %s', '--encoding=UTF-8', '--no-show-signature', '--no-color'];

export function commitIn(header: string): Commit {
  const [commit = '', date = '', ...subject] = header.split(' ');
  return { commit, date, subject: subject.join(' ') };
}

/** Git ran, and refused. */
export class GitRefusal extends AgentFileError {}

/**
 * A hook's GIT_DIR would point at another repository, and other variables change what a pathspec means. The
 * configuration files are still read, because `safe.directory` stands there.
 */
function environment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|EXEC_PATH|CEILING)/.test(name));
  return { ...Object.fromEntries(inherited), LC_ALL: 'C' };
}

const OVERRIDES = ['--no-replace-objects', '-c', 'core.fsmonitor=', '-c', 'core.attributesFile=/dev/null'];

interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
}

/** Runs git in a folder, and hands its output to `consume` as it comes. */
export async function streamGit<Result>(
  folder: string,
  args: string[],
  consume: (output: Readable) => Promise<Result>,
  { input, env }: GitOptions = {},
): Promise<Result> {
  const child = spawn('git', ['-C', folder, ...OVERRIDES, ...args], { env: { ...environment(), ...env } });
  const exit = new Promise<number | null>((resolve, reject) => {
    child.once('close', resolve);
    child.once('error', ({ message }) => {
      reject(new AgentFileError(`Cannot run git (${message}). Install it, or put it on the PATH.`));
    });
  });
  // If git stops reading, its exit code and complaint say why.
  child.stdin.on('error', () => undefined).end(input);
  const [code, result, complaint] = await Promise.all([exit, consume(child.stdout), text(child.stderr)]);
  if (code === 0) return result;
  throw new GitRefusal(
    `Git cannot read ${folder}: ${complaint
      .replace(/^fatal: /, '')
      .replace(/\s+/g, ' ')
      .trim()}`,
  );
}

export function git(folder: string, args: string[], options?: GitOptions): Promise<string> {
  return streamGit(folder, args, text, options);
}
