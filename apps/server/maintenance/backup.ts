import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import Database from 'better-sqlite3';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { privateFile } from '#libs/private-files/private-files';
import { fileNameFor } from '#libs/sqlite/files';
import { writeSecret } from '../platform/config/data-folder.js';
import { type Mark, readMark } from '../platform/workspaces/journal-file.js';
import { checkCopy, type CheckedCopy } from './check-copy.js';

/** SQLite starts a copy again whenever another process writes between two steps, so it takes one. */
const ALL_PAGES = 2 ** 31 - 1;
const LOG = '.sqlite';

export interface Backup {
  workspaces: number;
  events: number;
  /** Events that the data folder's journals do not cover. A changed byte in their entries could go unseen. */
  unconfirmed: number;
  key: 'included' | 'left-out' | 'not-in-folder';
}

/** Copies a log as of one commit, content and all, and checks the copy. */
async function copyLog(data: string, name: string, folder: string): Promise<CheckedCopy> {
  const [from, to] = [join(data, 'logs', name + LOG), join(folder, name + LOG)];
  let source: Database.Database | undefined;
  try {
    source = new Database(from, { readonly: true, fileMustExist: true });
    await source.backup(privateFile(to), { progress: () => ALL_PAGES });
    // Read after the copy, so that it covers all of it.
    return await checkCopy(to, source, markOf(data, name));
  } catch (error) {
    // The parser's message quotes what it could not read.
    const cause = error instanceof SyntaxError ? 'An entry is not JSON' : (error as Error).message.replace(/\.$/, '');
    throw new Error(
      `No backup was made, since ${from} did not give a sound copy. ${cause}. Keep your earlier backups.`,
      { cause: error },
    );
  } finally {
    source?.close();
  }
}

function markOf(data: string, name: string): Mark {
  return readMark(join(data, 'journals', name));
}

/**
 * Makes a folder that can serve as a data folder. It leaves out the views, which rebuild, and the checkpoints
 * and journals, which must stay behind to notice that an older log has come back.
 */
export async function backUp(data: string, out: string, { withKey }: { withKey: boolean }): Promise<Backup> {
  const logs = join(data, 'logs');
  if (!existsSync(join(logs, DEFAULT_WORKSPACE + LOG)))
    throw new Error(`${data} holds no log. Name the server's folder with --data.`);
  mkdirSync(out, { recursive: true, mode: 0o700 });
  if (readdirSync(out).length > 0)
    throw new Error(`${out} is not empty. Choose a new folder, so that nothing is overwritten.`);

  const partial = join(out, 'logs.partial');
  const copies: CheckedCopy[] = [];
  mkdirSync(partial, { mode: 0o700 });
  try {
    // It lists the workspaces, so every one that its copy knows of is there to be copied after it.
    const home = await copyLog(data, DEFAULT_WORKSPACE, partial);
    copies.push(home);
    const present = readdirSync(logs).flatMap((file) => (file.endsWith(LOG) ? basename(file, LOG) : []));
    const begun = home.created.map(fileNameFor).filter((name) => markOf(data, name).length > 0);
    for (const name of new Set([...present, ...begun]))
      if (name !== DEFAULT_WORKSPACE) copies.push(await copyLog(data, name, partial));
    for (const secret of withKey ? ['key', 'admin-token'] : [])
      if (existsSync(join(data, secret)))
        writeSecret(join(out, secret), readFileSync(join(data, secret), 'utf8').trim());
    renameSync(partial, join(out, 'logs'));
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return {
    workspaces: copies.length,
    events: copies.reduce((sum, { events }) => sum + events, 0),
    unconfirmed: copies.reduce((sum, { unconfirmed }) => sum + unconfirmed, 0),
    key: !existsSync(join(data, 'key')) ? 'not-in-folder' : withKey ? 'included' : 'left-out',
  };
}
