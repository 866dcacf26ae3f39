import type { Command } from 'commander';
import { allItems } from '#libs/api/client';
import type { Preview, RollbackTarget } from '#libs/api/routes/releases/activation';
import type { SwitchedRevision } from '#libs/api/routes/revisions/revisions';
import { stopWarning } from '#libs/wording/rollouts';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { Failure, isProblem } from '../../base/errors.js';
import { bold, yellow } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';
import { type Naming, namingOf } from '../../base/people.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { issuesText, rateText } from '../evaluations/rates.js';
import { previewLines, triggerLines } from '../revisions/revision-lines.js';
import { type Replaces, replacesOption, requireReplaceable } from './activation.js';
import { sayAftermath } from './aftermath.js';

const LISTED = 10;

interface Options extends Replaces, Yes {
  to?: number;
  reason?: string;
}

export function addRollback(program: Command): void {
  agentCommand(program, 'rollback', 'Go back to an earlier revision, or stop a rollout')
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
  const { activeRevision: ifActive, candidateRevision } = await client.getAgent({ agent });
  const { replaces, reason } = options;
  const rollout = await client.getRollout({ agent }).catch((error: unknown) => {
    if (!isProblem(error, 'not-found')) throw error;
    return undefined;
  });
  const send = (): Promise<SwitchedRevision> =>
    client.rollBack({ agent, to: options.to, replaces, ifActive, reason }).catch((error: unknown) => {
      // After a rollout's stop `--replaces` is not enough, and `--to` always is.
      if (!isProblem(error, 'just-rolled-back') || !rollout) throw error;
      throw new Failure(error.message, `To go back from revision ${ifActive} too, add --to N.`, error);
    });
  const stopped = `The rollout is stopped. Revision ${ifActive} of ${agent} stays active.`;
  if (candidateRevision && (options.to ?? ifActive) === ifActive) {
    const title = bold(`${agent}: stop the rollout of revision ${candidateRevision}, and keep revision ${ifActive}`);
    await confirm(context, options, [title, rollout!.verdict], 'Stop it?');
    report(await send(), stopped);
    return sayAftermath(context, agent);
  }
  const warning = stopWarning(rollout, ifActive);
  if (warning) context.say(yellow(warning));
  await requireReplaceable(client, { agent, revision: ifActive }, options);
  const target = await (options.to
    ? client.getRevision({ agent, revision: options.to })
    : client.getKnownGood({ agent }).catch(async (error: unknown) => {
        if (isProblem(error, 'nothing-to-roll-back-to')) context.say(await figureLines(context, agent, ifActive));
        throw error;
      }));
  const to = target.number;
  if (target.state === 'active') return report(target, `Revision ${to} of ${agent} is already active.`);
  if (target.state !== 'inactive') {
    throw new Failure(
      `Revision ${to} is a ${target.state}, so there is no going back to it.`,
      'Use `revline activate`.',
    );
  }

  const preview = await client.previewActivation({ agent, revision: to });
  const title = bold(`${agent}: back to revision ${to} in place of revision ${ifActive}`);
  await confirm(
    context,
    options,
    [
      title,
      ...earlierRollback(preview, await namingOf(client)),
      '',
      ...(await figureLines(context, agent, ifActive, to)),
      '',
      ...previewLines(preview),
    ],
    `Roll back to revision ${to}?`,
  );
  const active = await send();
  // One may have begun while the question stood.
  if (active.number === ifActive) report(active, stopped);
  else
    report(active, [`Rolled back. Revision ${active.number} of ${agent} is active.`, ...triggerLines(agent, active)]);
  await sayAftermath(context, agent);
}

/** The latest revisions, and however old they are, the active one and the target. */
async function figureLines({ client }: Context, agent: string, active: number, to = active): Promise<string[]> {
  const shown: RollbackTarget[] = [];
  for await (const each of allItems((cursor) => client.listRollbackTargets({ agent, cursor }))) {
    if (shown.length < LISTED || [active, to].includes(each.revision)) shown.push(each);
    if (shown.length >= LISTED && each.revision <= Math.min(active, to)) break;
  }
  return table(
    shown,
    {
      revision: ({ revision }) => `${revision === to && to !== active ? '>' : ' '} ${revision}`,
      standing: ({ standing }) => standing,
      issues: ({ figures }) => issuesText(figures),
      failed: ({ figures: { failed, runs, failureInterval } }) => rateText(failed, runs, failureInterval),
      name: ({ name }) => name,
    },
    '',
  );
}

function earlierRollback({ rolledBack, replaces }: Preview, named: Naming): string[] {
  if (!rolledBack) return [];
  const { by, from, at } = rolledBack;
  return [yellow(`${named(by)} already rolled back from revision ${from} to ${replaces}, at ${at}.`)];
}
