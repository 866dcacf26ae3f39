import { COMMIT_FORMAT, commitIn, git, type Commit } from './git.js';

export interface LoggedVersion extends Commit {
  path: string;
  blob: string;
}

interface Change {
  path: string;
  /** Missing where the path is gone, or is a symlink or a submodule. */
  blob?: string;
  renamedFrom?: string;
}

type Log = (Commit & { changes: Change[] })[];

/**
 * Each option that has a setting in git's configuration is given here. No pathspec is, because git would then not
 * see a rename from outside it.
 */
const LOG = [
  ...['log', '--first-parent', '--diff-merges=first-parent', '--root', ...COMMIT_FORMAT],
  ...['--raw', '--no-abbrev', '--no-relative', '--find-renames=50%', '-l0', '-O/dev/null', '--ignore-submodules=all'],
];

function parseLog(output: string): Log {
  const log: Log = [];
  const tokens = output.split('\0').values();
  const nextPath = (): string => tokens.next().value ?? '';
  for (const token of tokens) {
    const [, mode, blob, status] = /^\n?:\d+ (\d+) \w+ (\w+) ([A-Z])/.exec(token) ?? [];
    if (mode !== undefined) {
      const renamedFrom = status === 'R' ? nextPath() : undefined;
      log.at(-1)?.changes.push({ renamedFrom, path: nextPath(), blob: mode.startsWith('100') ? blob : undefined });
    } else if (token !== '') {
      log.push({ ...commitIn(token), changes: [] });
    }
  }
  return log;
}

/** Walks from the head back, keeping each file's versions under the path that it had at that point. */
function follow(log: Log, paths: string[]): Map<string, LoggedVersion[]> {
  const histories = new Map(paths.map((path): [string, LoggedVersion[]] => [path, []]));
  const followed = new Map(histories);
  for (const { changes, ...commit } of log) {
    for (const { path, blob, renamedFrom } of changes) {
      const versions = followed.get(path);
      const newer = versions?.at(-1);
      // Only the mode changed later, or the file was deleted and put back.
      if (newer?.blob === blob && newer?.path === path) versions?.pop();
      if (blob !== undefined) versions?.push({ ...commit, path, blob });
      if (renamedFrom === undefined) continue;
      // The old path's past belongs to the renamed file, and not to one that took that path later.
      followed.delete(path);
      if (versions) followed.set(renamedFrom, versions);
      else followed.delete(renamedFrom);
    }
  }
  return histories;
}

/** The versions, newest first, of those of the paths that are regular files at the head. */
export async function loggedVersions(
  repo: string,
  head: string,
  paths: string[],
): Promise<Map<string, LoggedVersion[]>> {
  const log = parseLog(await git(repo, [...LOG, head, '--']));
  const isRegular = new Map<string, boolean>();
  for (const { path, blob } of log.flatMap(({ changes }) => changes)) {
    if (!isRegular.has(path)) isRegular.set(path, blob !== undefined);
  }
  return follow(
    log,
    paths.filter((path) => isRegular.get(path)),
  );
}
