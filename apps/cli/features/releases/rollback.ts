import type { Command } from 'commander';
import type { Preview } from '#libs/api/routes/releases/activation';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { Failure } from '../../base/errors.js';
import { bold, yellow } from '../../base/output/style.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { previewLines, triggerLines } from '../revisions/revision-lines.js';
import { type Replaces, replacesOption, requireReplaceable } from './activation.js';

interface Options extends Replaces, Yes {
  to?: number;
  reason?: string;
}

export function addRollback(program: Command): void {
  agentCommand(program, 'rollback', 'Go back to an earlier revision')
    .usage('[options] <agent> [--to <revision>]')
    .option('--to <revision>', 'which one (default: the last known-good one)', positiveInteger)
    .option('-m, --reason <text>', 'why, for the log')
    .addOption(replacesOption())
    .addOption(yesOption())
    .action(connected(rollBack));
}

async function rollBack(context: Context, agent: string, options: Options): Promise<void> {
  const { client, report } = context;
  // Read first and sent with the rollback, so that what was shown is what happens.
  const { activeRevision: ifActive } = await client.getAgent({ agent });
  await requireReplaceable(client, { agent, revision: ifActive }, options);
  const target = await (options.to
    ? client.getRevision({ agent, revision: options.to })
    : client.getKnownGood({ agent }));
  const to = target.number;
  if (target.state === 'active') return report(target, `Revision ${to} of ${agent} is already active.`);
  if (target.state === 'draft') {
    throw new Failure(`Revision ${to} is a draft, so there is no going back to it.`, 'Use `revline activate`.');
  }

  const preview = await client.previewActivation({ agent, revision: to });
  const title = bold(`${agent}: back to revision ${to} in place of revision ${ifActive}`);
  await confirm(
    context,
    options,
    [title, ...earlierRollback(preview), '', ...previewLines(preview)],
    `Roll back to revision ${to}?`,
  );
  const { replaces, reason } = options;
  const active = await client.rollBack({ agent, to: options.to, replaces, ifActive, reason });
  report(active, [`Rolled back. Revision ${active.number} of ${agent} is active.`, ...triggerLines(agent, active)]);
}

function earlierRollback({ rolledBack, replaces }: Preview): string[] {
  if (!rolledBack) return [];
  const { by, from, at } = rolledBack;
  return [yellow(`${by} already rolled back from revision ${from} to ${replaces}, at ${at}.`)];
}
