import type { Command } from 'commander';
import { type AsOf, asOfOption, pastTime, positiveInteger, untilTime } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';

interface Options extends AsOf {
  since?: string;
  until?: string;
  revision?: number;
  html?: boolean;
}

export function addPostmortem(program: Command): void {
  agentCommand(program, 'postmortem', 'Write what went wrong, who did what and whom it touched, as Markdown')
    .option('--revision <n>', 'tell of this revision, and find the window around it', positiveInteger)
    .option('--since <when>', "a time, a date, or a span ago such as 2h (default: the agent's creation)", pastTime)
    .option('--until <when>', 'the end of the window (default: the latest event)', untilTime)
    .option('--html', 'write one self-contained page, which prints well')
    .addOption(asOfOption())
    .action(connected(postmortem));
}

async function postmortem({ client, json, report, say }: Context, agent: string, options: Options): Promise<void> {
  const { revision, since, until, asOf, html } = options;
  const input = { agent, revision, since, until, asOf };
  if (json && html) throw new UsageError('Choose one of --json and --html.');
  if (json) return report(await client.getPostmortem(input), []);
  const text = await (html ? client.getPostmortemHtml(input) : client.getPostmortemMarkdown(input));
  say(text.trimEnd().split(/\r?\n/));
}
