import type { Command } from 'commander';
import type { Queue } from '#libs/api/routes/scheduling/queues';
import { CaseStatus } from '#libs/domain/queues/events';
import { type AsOf, asOfOption, validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';

export function addQueues(program: Command): void {
  const queues = program.command('queues').description('List the queues, or create one');
  clientCommand(queues, 'list', 'List them, with their cases counted (the default)', true)
    .addOption(asOfOption())
    .action(connected(list));
  clientCommand(queues, 'create', 'Create one').argument('<name>', 'its name', validName).action(connected(create));
}

async function list({ client, report }: Context, { asOf }: AsOf): Promise<void> {
  const queues = await collect((page) => client.listQueues({ asOf, ...page }));
  const counts = Object.fromEntries(CaseStatus.options.map((status) => [status, ({ cases }: Queue) => cases[status]]));
  report(queues, table(queues, { queue: ({ name }) => name, ...counts }, 'No queues.'));
}

async function create({ client, report }: Context, name: string): Promise<void> {
  report(
    await client.createQueue({ name }),
    `Created the queue ${name}. A revision consumes it by listing it under "queues".`,
  );
}
