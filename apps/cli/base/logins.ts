import { hash } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { privateFile, privateFolder } from '#libs/private-files/private-files';

export interface Server {
  url: string;
  workspace: string;
}

/** It is named after the whole address and the workspace, so a session is never found for, or sent to, another. */
function fileFor({ url, workspace }: Server, env: NodeJS.ProcessEnv): string {
  const config = env.XDG_CONFIG_HOME || join(homedir(), '.config');
  return join(config, 'revline', 'logins', hash('sha256', `${url} ${workspace.normalize('NFC')}`));
}

/** The session that `revline login` left. One that has ended is still used, lest the admin's token take its place unseen. */
export function readLogin(server: Server, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return readFile(fileFor(server, env), 'utf8').catch(() => undefined);
}

export async function keepLogin(server: Server, token: string, env: NodeJS.ProcessEnv): Promise<void> {
  const file = fileFor(server, env);
  privateFolder(dirname(file));
  await writeFile(privateFile(file), token);
}

export function forgetLogin(server: Server, env: NodeJS.ProcessEnv): Promise<void> {
  return rm(fileFor(server, env), { force: true });
}
