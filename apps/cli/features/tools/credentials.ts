import { text } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { validName } from '../../base/arguments.js';
import { agentCommand, clientCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { byAndWhen } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';

interface Whose {
  member?: string;
}

export function addCredentials(program: Command): void {
  const credentials = program.command('credentials').description("Keep members' own credentials for connectors");
  const ofMember = (name: string, description: string): Command =>
    clientCommand(credentials, name, description, name === 'list').addOption(
      new Option('--member <name>', 'whose, for an admin (default: your own)').argParser(validName),
    );
  ofMember('list', 'List the connectors that have one (the default)').action(connected(list));
  ofMember('set', 'Set one, from standard input').argument('<connector>', 'its name').action(connected(set));
  ofMember('remove', 'Stop using one').argument('<connector>', 'its name').action(connected(remove));
  agentCommand(credentials, 'run-as', "Choose whose credentials an agent's tools use")
    .argument('[member]', 'yourself, unless you are an admin', validName)
    .option('--owner', "go back to those of the agent's owner")
    .action(connected(runAs));
}

async function whose({ client }: Context, { member }: Whose): Promise<string> {
  return member ?? (await client.getMe()).name;
}

async function list(context: Context, options: Whose): Promise<void> {
  const member = await whose(context, options);
  const held = await collect((page) => context.client.listCredentials({ member, ...page }));
  const named = await namingOf(context.client);
  const lines = table(
    held,
    { connector: ({ connector }) => connector, set: ({ setBy, setAt }) => byAndWhen(named(setBy), setAt) },
    `${member} has no credentials.`,
  );
  context.report(held, lines);
}

/** Never an argument, which the shell's history and the list of processes would show. */
async function set(context: Context, connector: string, options: Whose): Promise<void> {
  if (process.stdin.isTTY)
    throw new UsageError('The credential is read from standard input.', `revline credentials set ${connector} < FILE`);
  const member = await whose(context, options);
  const credential = await context.client.setCredential({ member, connector, secret: await text(process.stdin) });
  context.report(credential, `Set the credential of ${member} for ${connector}.`);
}

async function remove(context: Context, connector: string, options: Whose): Promise<void> {
  const member = await whose(context, options);
  await context.client.removeCredential({ member, connector });
  context.report({ member, connector }, `${member} has no credential for ${connector}.`);
}

async function runAs(
  { client, report }: Context,
  agent: string,
  member: string | undefined,
  { owner }: { owner?: boolean },
): Promise<void> {
  if (owner && member) throw new UsageError('Name a member or give --owner, not both.');
  const after = await (owner || member
    ? client.setRunAs({ agent, member: member ?? null })
    : client.getAgent({ agent }));
  const named = await namingOf(client);
  report(after, `${agent} uses the credentials of ${named(after.runAs) ?? `its owner, ${named(after.createdBy)}`}.`);
}
