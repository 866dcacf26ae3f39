import { randomUUID } from 'node:crypto';
import { readFile, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { AgentFileError } from './error.js';
import { readBlobs } from './git-blobs.js';
import { loggedVersions } from './git-log.js';
import { COMMIT_FORMAT, commitIn, git, GitRefusal, type Commit } from './git.js';
import { verdictOn } from './selection.js';

export interface FileVersion extends Commit {
  /** From the repository's root, as it was in that commit. */
  path: string;
  bytes: Uint8Array;
}

export interface FileHistory {
  /** From the repository's root, as it is at the head. */
  path: string;
  /** Oldest first. The last is what the head has. */
  versions: FileVersion[];
}

export interface FileCommit extends Commit {
  path: string;
  /** The file is untracked, or differs from the head by more than line ends. */
  dirty: boolean;
}

/** The head's id, and the folder's path within its repository. */
async function locate(folder: string): Promise<{ head: string; prefix: string }> {
  const output = await git(folder, ['rev-parse', '--show-prefix', '--revs-only', 'HEAD']);
  const [, prefix, head] = /^([^]*)\n([0-9a-f]+)\n$/.exec(output) ?? [];
  if (prefix === undefined || head === undefined) {
    throw new AgentFileError(`${folder} has no commits yet. Commit the agent files, or use "revline push".`);
  }
  return { head, prefix };
}

async function pathsAt(repo: string, head: string, pathspecs: string[]): Promise<string[]> {
  const args = ['ls-files', '-z', '--full-name', '--error-unmatch', `--with-tree=${head}`, '--', ...pathspecs];
  try {
    // With an index that does not exist, staged files play no part. `ls-tree` needs none, but knows no wildcards.
    const output = await git(repo, args, { env: { GIT_INDEX_FILE: join(tmpdir(), randomUUID()) } });
    return output.split('\0').slice(0, -1);
  } catch (error) {
    const unmatched = error instanceof GitRefusal ? [...error.message.matchAll(/pathspec ('.*?') did not match/g)] : [];
    if (unmatched.length === 0) throw error;
    throw new AgentFileError(
      `No file at the head of ${repo} matches ${unmatched.map(([, pathspec]) => pathspec).join(' or ')}. ` +
        'A pathspec starts from that folder, and sees only what is committed.',
    );
  }
}

/** The histories of the agent files at a repository's head, along first parents and across renames. */
export async function readGitHistory(repo: string, pathspecs: string[]): Promise<FileHistory[]> {
  const { head, prefix } = await locate(repo);
  const paths = await pathsAt(repo, head, pathspecs);
  const verdicts = new Map(paths.map((path) => [path, verdictOn(path, pathspecs, prefix)]));
  const candidates = [
    ...(await loggedVersions(
      repo,
      head,
      paths.filter((path) => verdicts.get(path)),
    )),
  ];

  // The heads come first, so that the past of files that are no agents is never loaded.
  const headOf = await readBlobs(
    repo,
    candidates.flatMap(([, [newest]]) => newest?.blob ?? []),
  );
  const agents = candidates.filter(([path, [newest]]) => {
    const verdict = verdicts.get(path);
    return typeof verdict === 'function' ? newest && verdict(headOf(newest.blob).toString()) : verdict;
  });
  if (agents.length === 0) {
    throw new AgentFileError(`Found no agent files at the head of ${repo}. Name the files, or their folder, after it.`);
  }

  const bytesOf = await readBlobs(
    repo,
    agents.flatMap(([, versions]) => versions.map(({ blob }) => blob)),
  );
  return agents.map(([path, versions]) => ({
    path,
    versions: versions.toReversed().map(({ blob, ...version }) => ({ ...version, bytes: bytesOf(blob) })),
  }));
}

async function differsFromCommit(file: string, commit: string): Promise<boolean> {
  try {
    const committed = await git(dirname(file), ['cat-file', 'blob', `${commit}:./${basename(file)}`]);
    const present = new TextDecoder().decode(await readFile(file));
    return committed.replaceAll('\r\n', '\n') !== present.replaceAll('\r\n', '\n');
  } catch (error) {
    if (error instanceof GitRefusal) return true;
    throw error;
  }
}

/** The commit that is checked out where a file lies. Undefined without a repository, a commit or git. */
export async function commitOf(file: string): Promise<FileCommit | undefined> {
  // A pipe, such as /dev/stdin, has no real path.
  const real = await realpath(file).catch(() => undefined);
  if (real === undefined) return undefined;
  try {
    const { head, prefix } = await locate(dirname(real));
    const [header, dirty] = await Promise.all([
      git(dirname(real), ['log', '-1', ...COMMIT_FORMAT, head, '--']),
      differsFromCommit(real, head),
    ]);
    return { ...commitIn(header.slice(0, -1)), path: prefix + basename(real), dirty };
  } catch (error) {
    if (error instanceof AgentFileError) return undefined;
    throw error;
  }
}
