import type { Command } from 'commander';
import { Measure } from '#libs/statistics/counts';
import { agentArgument } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { table } from '../../base/output/table.js';
import { guardLines } from '../evaluations/rates.js';

export function addGuard(program: Command): void {
  clientCommand(program, 'guard', "Show what an agent's latest guard has seen")
    .addArgument(agentArgument())
    .option('--disarm', 'end it, and keep the revision')
    .action(connected(showGuard));
}

async function showGuard({ client, report }: Context, agent: string, { disarm }: { disarm?: boolean }): Promise<void> {
  const guard = await (disarm ? client.disarmGuard({ agent }) : client.getGuard({ agent }));
  const { baseline, candidate, waiting, passedOver } = guard;
  const columns = {
    measure: (measure: Measure) => measure,
    [`revision ${guard.against}`]: (measure: Measure) => `${baseline[measure].hits}/${baseline[measure].trials}`,
    [`revision ${guard.revision}`]: (measure: Measure) => `${candidate[measure].hits}/${candidate[measure].trials}`,
  };
  report(guard, [
    ...guardLines(guard),
    '',
    ...table(
      Measure.options.filter((measure) => baseline[measure].trials > 0),
      columns,
      'It has no baseline.',
    ),
    ...(guard.status === 'watching' ? [`Runs that it waits to take: ${waiting}. Passed over: ${passedOver}.`] : []),
  ]);
}
