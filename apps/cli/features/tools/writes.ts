import { Argument, type Command } from 'commander';
import type { ToolCall } from '#libs/api/routes/tools/calls';
import { shortId, shortTime } from '#libs/wording/words';
import { pastTime, positiveInteger, untilTime, validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { latest } from '../../base/lists.js';
import { section, valueLines } from '../../base/output/sections.js';
import { details, table } from '../../base/output/table.js';
import { namingOf } from '../../base/people.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { argumentsOf, callLine, callStatusOf } from './call-lines.js';

interface Filters {
  revision?: number;
  run?: string;
  unknown?: boolean;
  since?: string;
  until?: string;
  limit: number;
}

export function addWrites(program: Command): void {
  const writes = program.command('writes').description('List the real writes, or settle one whose outcome is unknown');
  clientCommand(writes, 'list', 'List the latest real writes, oldest first (the default)', true)
    .argument('[agent]', "only this agent's", validName)
    .option('--revision <n>', 'only those of this revision', positiveInteger)
    .option('--run <id>', 'only those of this run')
    .option('--unknown', 'only those that wait to be settled')
    .option('--since <when>', 'made at or after a time, a date, or a span ago such as 2h', pastTime)
    .option('--until <when>', 'made at or before that', untilTime)
    .option('-n, --limit <count>', 'how many', positiveInteger, 50)
    .action(connected(list));
  clientCommand(writes, 'settle', 'Say whether a write with an unknown outcome was made')
    .argument('<call>', 'its id')
    .addArgument(new Argument('<outcome>', 'what you found').choices(['succeeded', 'failed']))
    .option('-m, --reason <text>', 'how you know, for the log')
    .addOption(yesOption())
    .action(connected(settle));
}

async function list({ client, report }: Context, agent: string | undefined, options: Filters): Promise<void> {
  const { revision, run, unknown, since, until, limit } = options;
  const filters = { agent, revision, run, since, until, status: unknown ? ('unknown' as const) : undefined };
  const { items: writes, warnIfCut } = await latest(
    (page) => client.listWrites({ ...filters, order: 'desc', ...page }),
    limit,
  );
  const named = await namingOf(client);
  const lines = table(
    writes,
    {
      call: (write) => write.id,
      run: (write) => shortId(write.run),
      agent: (write) => write.agent,
      revision: (write) => write.revision,
      status: (write) => callStatusOf(write, named),
      made: (write) => shortTime(write.calledAt),
      tool: (write) => write.tool,
      arguments: argumentsOf,
    },
    'No real writes.',
  );
  report(writes, lines);
  warnIfCut();
}

function writeLines(write: ToolCall): string[] {
  const { tool, agent, revision, run, calledAt } = write;
  return [
    ...details({
      Tool: tool ?? '(erased)',
      Agent: `${agent}, revision ${revision}`,
      Run: run,
      Sent: shortTime(calledAt),
    }),
    ...section('Arguments', valueLines(write.arguments)),
  ];
}

async function settle(
  context: Context,
  call: string,
  outcome: 'succeeded' | 'failed',
  options: Yes & { reason?: string },
): Promise<void> {
  const { client, report } = context;
  const write = await client.getWrite({ call });
  const question = `Record that this call was ${outcome === 'succeeded' ? 'made' : 'not made'}?`;
  if (write.status === 'unknown') await confirm(context, options, writeLines(write), question);
  const settled = await client.settleWrite({ call, outcome, reason: options.reason });
  report(settled, callLine(settled, await namingOf(client)));
}
