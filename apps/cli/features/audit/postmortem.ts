import type { Command } from 'commander';
import { type AsOf, asOfOption, pastTime, untilTime } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';

interface Options extends AsOf {
  since?: string;
  until?: string;
}

export function addPostmortem(program: Command): void {
  agentCommand(program, 'postmortem', 'Write what changed in a window, and how runs went around it, as Markdown')
    .option('--since <when>', "a time, a date, or a span ago such as 2h (default: the agent's creation)", pastTime)
    .option('--until <when>', 'the end of the window (default: the latest event)', untilTime)
    .addOption(asOfOption())
    .action(connected(postmortem));
}

async function postmortem({ client, json, report, say }: Context, agent: string, options: Options): Promise<void> {
  const input = { agent, since: options.since, until: options.until, asOf: options.asOf };
  if (json) return report(await client.getPostmortem(input), []);
  say((await client.getPostmortemMarkdown(input)).trimEnd().split(/\r?\n/));
}
