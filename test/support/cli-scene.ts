import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createClient } from '#libs/api/client';
import type { Configuration } from '#libs/configuration/schema';
import type { Role } from '#libs/domain/access/roles';
import type { Served } from './cli.js';

/** An agent whose revision 1 says "One.", with a draft for each configuration, numbered from 2. */
export async function agentWithDrafts({ client }: Served, agent: string, ...drafts: Configuration[]) {
  await client.createAgent({ name: agent, config: { instructions: 'One.\n', tools: ['Read'] } });
  for (const config of drafts) await client.forkRevision({ agent, config });
}

export async function colleague(served: Served, name: string, role: Role) {
  const { token } = await served.client.addMember({ name, role });
  return { client: createClient({ url: served.url, token }), env: { REVLINE_TOKEN: token } };
}

export async function headPosition({ client }: Served) {
  return (await client.listEvents({ order: 'desc', limit: 1 })).items[0]!.entry.position;
}

export async function activeNumber({ client }: Served, agent: string) {
  return (await client.getAgent({ agent })).activeRevision;
}

/** A git repository in the scratch folder, whose commits are a day apart. */
export function repository(served: Served, name: string) {
  let day = 0;
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=ops-1', '-c', 'user.email=ops-1@example.com', ...args], {
      cwd: join(served.folder, name),
      env: { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' },
      encoding: 'utf8',
    }).trim();
  mkdirSync(join(served.folder, name));
  git('init', '--quiet', '--initial-branch=main');

  function commit(subject: string, files: Record<string, string>, date = new Date(Date.UTC(2024, 0, ++day))) {
    for (const [path, text] of Object.entries(files)) served.write(join(name, path), text);
    git('add', '--all');
    git('commit', '--quiet', '--message', subject, '--date', date.toISOString());
    return git('rev-parse', 'HEAD');
  }

  return { git, commit };
}
