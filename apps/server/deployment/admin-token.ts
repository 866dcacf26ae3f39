import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { fullAdmins, issueToken } from '#libs/domain/access/decisions';
import { tokenHashes } from '#libs/domain/access/state';
import { FIRST_ADMIN } from '#libs/domain/workspace/decisions';
import type { Workspace } from '../workspace/workspace.js';
import { type DataFolder, writeSecret } from './data-folder.js';

/** The one given, or a new one. It is on disk before the log knows it, so a crash cannot lock everybody out. */
export function makeAdminToken(folder: DataFolder, given: string | undefined): string {
  if (given !== undefined) {
    if (!/^[!-~]+$/.test(given)) throw new Error('REVLINE_ADMIN_TOKEN must be printable ASCII, with no spaces.');
    return given;
  }
  const token = `rvl_${randomBytes(32).toString('hex')}`;
  writeSecret(folder.adminTokenFile, token);
  return token;
}

/** Of nodes that start at once on an empty store, one founds it. The others' tokens never became valid. */
export function discardUnknownAdminToken({ adminTokenFile }: DataFolder, { keys, writer }: Workspace): void {
  const hash = keys.tokenHash(readFileSync(adminTokenFile, 'utf8').trim());
  if (!writer.state.get(tokenHashes, [hash])) rmSync(adminTokenFile);
}

/** For whoever holds the data folder and has lost every admin token. It is on record like any other. */
export async function issueAdminToken(home: Workspace, token: string): Promise<void> {
  await home.runAsServer((context) => {
    const admins = [...fullAdmins(context.state)].map(({ name }) => name);
    const member = admins.includes(FIRST_ADMIN) ? FIRST_ADMIN : (admins[0] ?? FIRST_ADMIN);
    return issueToken(context, member, { hash: home.keys.tokenHash(token) });
  });
}
