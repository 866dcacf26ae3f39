import { type Command, Option } from 'commander';
import type { Member } from '#libs/api/routes/access';
import { Role } from '#libs/domain/access/roles';
import { actorName } from '#libs/wording/people';
import { shortTime } from '#libs/wording/words';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { addPeople } from './people.js';
import {
  addTokens,
  expiresOption,
  memberArgument,
  noContentOption,
  reportToken,
  scopeOption,
  type TokenOptions,
} from './tokens.js';

function roleOption(): Option {
  return new Option('--role <role>', 'what they may do').choices(Role.options);
}

export function addMembers(program: Command): void {
  const members = program.command('members').description('List, add, change and remove members, and their tokens');
  clientCommand(members, 'list', 'List the members (the default)', true).action(connected(list));
  clientCommand(members, 'add', 'Add a member, and print their first token')
    .addArgument(memberArgument())
    .addOption(roleOption().makeOptionMandatory())
    .addOption(scopeOption())
    .addOption(noContentOption())
    .addOption(expiresOption())
    .action(connected(add));
  clientCommand(members, 'change', "Change a member's role or scope")
    .addArgument(memberArgument())
    .addOption(roleOption())
    .addOption(scopeOption())
    .addOption(new Option('--all-agents', 'lift the scope').conflicts('agents'))
    .action(connected(change));
  clientCommand(members, 'remove', 'Remove a member, which ends all their tokens')
    .addArgument(memberArgument())
    .action(connected(remove));
  addTokens(members);
  addPeople(members);
}

function roleAndScope({ role, agents }: Member): string {
  return `${role}${agents ? `, for ${agents.join(', ')} only` : ''}`;
}

async function list({ client, report }: Context): Promise<void> {
  const members = await collect((page) => client.listMembers(page));
  const lines = table(
    members,
    {
      name: ({ name, person }) => actorName(name, person),
      role: ({ role }) => role,
      agents: ({ agents }) => agents?.join(', ') ?? 'all',
      added: ({ createdAt }) => shortTime(createdAt),
    },
    'No members.',
  );
  report(members, lines);
}

async function add(context: Context, name: string, options: TokenOptions & { role: Role }): Promise<void> {
  const { role, agents, content, expires } = options;
  const member = await context.client.addMember({ name, role, agents, content, expiresAt: expires });
  reportToken(context, member, `Added ${name} as ${roleAndScope(member)}.`);
}

async function change(
  { client, report }: Context,
  member: string,
  { role, agents, allAgents }: { role?: Role; agents?: string[]; allAgents?: boolean },
): Promise<void> {
  if (!role && !agents && !allAgents) throw new UsageError('Say what to change: --role, --agents or --all-agents.');
  const changed = await client.changeMember({ member, role, agents: allAgents ? null : agents });
  report(changed, `${member} is now ${roleAndScope(changed)}.`);
}

async function remove({ client, report }: Context, member: string): Promise<void> {
  await client.removeMember({ member });
  report({ removed: member }, `Removed ${member}. Their tokens no longer work.`);
}
