import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import type { Logger } from 'pino';
import { addMember, fullAdmins, hasAnAdmin, issueToken } from '#libs/domain/access/decisions';
import { tokenHashes } from '#libs/domain/access/state';
import { FIRST_ADMIN } from '#libs/domain/workspace/decisions';
import { DEFAULT_WORKSPACE } from '#libs/domain/workspace/state';
import { fileNameFor } from '#libs/sqlite/files';
import { type DataFolder, writeSecret } from '../config/data-folder.js';
import type { Workspace } from './workspace.js';

/** The one given, or a new one. It is on disk before the log knows it, so a crash cannot lock everybody out. */
export function makeAdminToken(folder: DataFolder, given: string | undefined): string {
  if (given !== undefined) {
    if (!/^[!-~]+$/.test(given)) throw new Error('REVLINE_ADMIN_TOKEN must be printable ASCII, with no spaces.');
    return given;
  }
  return newTokenIn(folder.adminTokenFile);
}

function newTokenIn(file: string): string {
  const token = `rvl_${randomBytes(32).toString('hex')}`;
  writeSecret(file, token);
  return token;
}

/** Of nodes that start at once on an empty store, one founds it. The others' tokens never became valid. */
export function discardUnknownAdminToken({ adminTokenFile }: DataFolder, { keys, writer }: Workspace): void {
  const hash = keys.tokenHash(readFileSync(adminTokenFile, 'utf8').trim());
  if (!writer.state.get(tokenHashes, [hash])) rmSync(adminTokenFile);
}

/** For whoever holds the data folder and has lost every admin token. It is on record like any other. */
export async function issueAdminToken(workspace: Workspace, token: string): Promise<void> {
  const hash = workspace.keys.tokenHash(token);
  await workspace.runAsServer((context) => {
    const admins = [...fullAdmins(context.state)].map(({ name }) => name);
    const member = admins.includes(FIRST_ADMIN) ? FIRST_ADMIN : admins[0];
    if (member !== undefined) return issueToken(context, member, { hash });
    return addMember(context, { member: `${FIRST_ADMIN}-${context.command.slice(-6)}`, role: 'admin' }, { hash });
  });
}

/** A restore loses the tokens issued since the backup, and may have revoked again all those before. */
export async function keepAnAdmin(
  workspace: Workspace,
  folder: DataFolder,
  now: number,
  logger: Logger,
): Promise<void> {
  const { name, writer } = workspace;
  if (hasAnAdmin(writer.state, now)) return;
  const file = folder.adminTokenFile + (name === DEFAULT_WORKSPACE ? '' : `-${fileNameFor(name)}`);
  await issueAdminToken(workspace, newTokenIn(file));
  logger.warn(
    { workspace: name, file },
    'The restore left no admin with a token that works. This file holds a new one.',
  );
}
