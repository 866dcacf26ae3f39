import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { privateFile } from '#libs/private-files/private-files';
import { writeSecret } from './data-folder.js';

/** SQLite starts a copy again whenever another process writes between two steps, so it takes one. */
const ALL_PAGES = 2 ** 31 - 1;
const HOME_LOG = `${DEFAULT_WORKSPACE}.sqlite`;

export interface Backup {
  workspaces: number;
  events: number;
  key: 'included' | 'left-out' | 'not-in-folder';
}

/** Copies a log as of one commit, content and all, and gives its length. */
async function copyLog(from: string, to: string): Promise<number> {
  const source = new Database(from, { readonly: true, fileMustExist: true });
  await source.backup(privateFile(to), { progress: () => ALL_PAGES }).finally(() => source.close());
  const copy = new Database(to);
  try {
    return copy.prepare<[], number>('SELECT coalesce(max(position) + 1, 0) FROM entries').pluck().get() ?? 0;
  } finally {
    copy.close();
  }
}

/**
 * Makes a folder that can serve as a data folder. It leaves out the views, which rebuild, and the remembered
 * checkpoints, which must stay behind to notice that an older log has come back.
 */
export async function backUp(data: string, out: string, { withKey }: { withKey: boolean }): Promise<Backup> {
  const logs = join(data, 'logs');
  if (!existsSync(join(logs, HOME_LOG))) throw new Error(`${data} holds no log. Name the server's folder with --data.`);
  mkdirSync(out, { recursive: true, mode: 0o700 });
  if (readdirSync(out).length > 0)
    throw new Error(`${out} is not empty. Choose a new folder, so that nothing is overwritten.`);

  const partial = join(out, 'logs.partial');
  const lengths: number[] = [];
  mkdirSync(partial, { mode: 0o700 });
  try {
    // It lists the workspaces, so every one that its copy knows of is there to be copied after it.
    lengths.push(await copyLog(join(logs, HOME_LOG), join(partial, HOME_LOG)));
    for (const file of readdirSync(logs).filter((name) => name.endsWith('.sqlite') && name !== HOME_LOG))
      lengths.push(await copyLog(join(logs, file), join(partial, file)));
    for (const secret of withKey ? ['key', 'admin-token'] : [])
      if (existsSync(join(data, secret)))
        writeSecret(join(out, secret), readFileSync(join(data, secret), 'utf8').trim());
    renameSync(partial, join(out, 'logs'));
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  return {
    workspaces: lengths.length,
    events: lengths.reduce((sum, length) => sum + length),
    key: !existsSync(join(data, 'key')) ? 'not-in-folder' : withKey ? 'included' : 'left-out',
  };
}
