import type { Command } from 'commander';
import { type Replaces, replacesOption, requireStillActive } from '../activation.js';
import { agentArgument, positiveInteger } from '../arguments.js';
import { clientCommand, connected, type Context } from '../client-command.js';
import { Failure } from '../errors.js';
import { previewLines, triggerLines } from '../output/revision.js';
import { bold } from '../output/style.js';
import { confirm, type Yes, yesOption } from '../prompt.js';

interface Options extends Replaces, Yes {
  to?: number;
  reason?: string;
}

export function addRollback(program: Command): void {
  clientCommand(program, 'rollback', 'Go back to an earlier revision')
    .usage('[options] <agent> [--to <revision>]')
    .addArgument(agentArgument())
    .option('--to <revision>', 'which one (default: the last known-good one)', positiveInteger)
    .option('-m, --reason <text>', 'why, for the log')
    .addOption(replacesOption())
    .addOption(yesOption())
    .action(connected(rollBack));
}

async function rollBack(context: Context, agent: string, options: Options): Promise<void> {
  const { client, report } = context;
  // Read first and sent with the rollback, so that two people who react to one incident go back one step.
  const { activeRevision: replaces } = await client.getAgent({ agent });
  requireStillActive(replaces, options.replaces);
  const target = await (options.to
    ? client.getRevision({ agent, revision: options.to })
    : client.getKnownGood({ agent }));
  const to = target.number;
  if (target.state === 'active') return report(target, `Revision ${to} of ${agent} is already active.`);
  if (target.state === 'draft') {
    throw new Failure(`Revision ${to} is a draft, so there is no going back to it.`, 'Use `revline activate`.');
  }

  const preview = await client.previewActivation({ agent, revision: to });
  const title = bold(`${agent}: back to revision ${to} in place of revision ${replaces}`);
  await confirm(context, options, [title, '', ...previewLines(preview)], `Roll back to revision ${to}?`);
  const active = await client.rollBack({ agent, to, replaces, reason: options.reason });
  report(active, [`Rolled back. Revision ${to} of ${agent} is active.`, ...triggerLines(agent, active)]);
}
