import { Argument, type Command, Option } from 'commander';
import type { Token } from '#libs/api/routes/access';
import { shortTime } from '#libs/wording/words';
import { futureTime, validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { warn } from '../../base/output/terminal.js';

export interface TokenOptions {
  agents?: string[];
  expires?: string;
  content: boolean;
}

export function memberArgument(): Argument {
  return new Argument('<member>', "the member's name").argParser(validName);
}

export function scopeOption(): Option {
  return new Option('--agents <names>', 'reach only these agents, separated by commas').argParser(
    (text, earlier: string[] = []) => [...earlier, ...text.split(',').map((name) => validName(name.trim()))],
  );
}

export function noContentOption(): Option {
  return new Option('--no-content', "the token reads only the log's events, without their content");
}

export function expiresOption(): Option {
  return new Option('--expires <when>', 'when the token ends: a time, a date, or a span such as 30d').argParser(
    futureTime,
  );
}

/** Standard output holds the token alone, so that `$(…)` catches it. */
export function reportToken({ json, report }: Context, answer: { token: string }, news: string): void {
  if (!json) warn(`${news} The token is shown only this once:`);
  report(answer, answer.token);
}

export function addTokens(members: Command): void {
  const tokens = members.command('tokens').description("List, issue and revoke a member's tokens");
  clientCommand(tokens, 'list', "List a member's tokens (the default)", true)
    .addArgument(memberArgument())
    .action(connected(list));
  clientCommand(tokens, 'issue', 'Print another token for a member')
    .addArgument(memberArgument())
    .addOption(scopeOption())
    .addOption(noContentOption())
    .addOption(expiresOption())
    .action(connected(issue));
  clientCommand(tokens, 'revoke', 'Revoke a token')
    .addArgument(memberArgument())
    .argument('<id>', "the token's id, from the list")
    .action(connected(revoke));
}

function endOf({ revokedAt, expiresAt }: Token): string {
  if (revokedAt) return `revoked ${shortTime(revokedAt)}`;
  return expiresAt ? shortTime(expiresAt) : 'never';
}

async function list({ client, report }: Context, member: string): Promise<void> {
  const tokens = await collect((page) => client.listTokens({ member, ...page }));
  const lines = table(
    tokens,
    {
      id: ({ id }) => id,
      agents: ({ agents }) => agents?.join(', ') ?? "the member's",
      content: ({ content }) => (content ? 'yes' : 'no'),
      issued: ({ createdAt }) => shortTime(createdAt),
      ends: endOf,
    },
    `${member} has no tokens.`,
  );
  report(tokens, lines);
}

async function issue(context: Context, member: string, { agents, content, expires }: TokenOptions): Promise<void> {
  const token = await context.client.issueToken({ member, agents, content, expiresAt: expires });
  reportToken(context, token, `Issued token ${token.id} to ${member}.`);
}

async function revoke({ client, report }: Context, member: string, id: string): Promise<void> {
  report(await client.revokeToken({ member, id }), `Revoked token ${id} of ${member}.`);
}
