import { type Command, Option } from 'commander';
import { Role } from '#libs/domain/access/roles';
import { nameAndAddress } from '#libs/wording/people';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { memberArgument } from './tokens.js';

export function addPeople(members: Command): void {
  clientCommand(members, 'people', 'List the people behind bound members, removed ones too').action(connected(list));
  clientCommand(members, 'bind', 'Bind a member to a person at the identity provider')
    .addArgument(memberArgument())
    .requiredOption('--subject <sub>', 'the subject that the provider gives them')
    .addOption(new Option('--fallback-role <role>', 'their role when no group gives one').choices(Role.options))
    .action(connected(bind));
  clientCommand(members, 'readmit', 'Let the person of a removed member sign in again')
    .addArgument(memberArgument())
    .action(connected(readmit));
}

async function list({ client, report }: Context): Promise<void> {
  const people = await collect((page) => client.listPeople(page));
  const lines = table(
    people,
    {
      member: ({ member }) => member,
      person: ({ person }) => nameAndAddress(person) || undefined,
      status: ({ status }) => status,
      'fallback role': ({ fallbackRole }) => fallbackRole ?? undefined,
    },
    'No member is bound to a person.',
  );
  report(people, lines);
}

async function bind(
  { client, report }: Context,
  member: string,
  { subject, fallbackRole }: { subject: string; fallbackRole?: Role },
): Promise<void> {
  report(await client.bindMember({ member, subject, fallbackRole }), `That person now signs in as ${member}.`);
}

async function readmit({ client, report }: Context, member: string): Promise<void> {
  report(await client.readmitPerson({ member }), `The person who was ${member} may sign in again, as a new member.`);
}
