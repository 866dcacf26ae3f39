import type { Command } from 'commander';
import { shortTime } from '#libs/wording/words';
import { validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { namingOf } from '../../base/people.js';
import { reportToken } from './tokens.js';

export function addWorkspaces(program: Command): void {
  const workspaces = program.command('workspaces').description('List or create workspaces');
  clientCommand(workspaces, 'list', 'List the workspaces (the default)', true).action(connected(list));
  clientCommand(workspaces, 'create', "Create a workspace, and print its first admin's token")
    .argument('<name>', "the workspace's name", validName)
    .action(connected(create));
}

async function list({ client, report }: Context): Promise<void> {
  const workspaces = await collect((page) => client.listWorkspaces(page));
  const named = await namingOf(client);
  const lines = table(
    workspaces,
    {
      name: ({ name }) => name,
      created: ({ createdAt }) => shortTime(createdAt),
      by: ({ createdBy }) => named(createdBy),
    },
    'No workspaces.',
  );
  report(workspaces, lines);
}

async function create(context: Context, name: string): Promise<void> {
  const workspace = await context.client.createWorkspace({ name });
  reportToken(context, workspace, `Created ${name}. Use it with REVLINE_WORKSPACE=${name} and its own REVLINE_TOKEN.`);
}
