import type { Command } from 'commander';
import { validName } from '../../base/arguments.js';
import { agentCommand, clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { differenceLines } from '../../base/output/difference.js';
import { bold } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';
import { byAndWhen, modeOf, next } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { triedLines, triggerLines } from '../revisions/revision-lines.js';
import { type Replaces, replacesOption } from './activation.js';
import { armedLines, type Guarded, guardRequest, withGuardOptions } from './guard.js';
import { planLine, type Planned, rolloutRequest, startedLines, withRolloutOptions } from './rollout-options.js';

export function addStaging(program: Command): void {
  agentCommand(program, 'staging', "List an agent's staging copies, or make one")
    .argument('[name]', 'make a copy of this name', validName)
    .action(connected(listOrCopy));
}

export function addDeploy(program: Command): void {
  const about = "Make a staging copy's configuration the active one in production";
  withRolloutOptions(withGuardOptions(clientCommand(program, 'deploy', about)))
    .argument('<copy>', "the staging copy's name", validName)
    .option('--name <text>', "the new revision's name (default: written from the diff)")
    .option('-m, --description <text>', 'its description (default: written from the diff)')
    .addOption(replacesOption())
    .addOption(yesOption())
    .action(connected(deploy));
}

async function listOrCopy({ client, report }: Context, agent: string, name: string | undefined): Promise<void> {
  const named = await namingOf(client);
  if (name !== undefined) {
    const copy = await client.createStagingCopy({ agent, name });
    return report(copy, [
      `${name} is a staging copy of ${agent} (${modeOf(copy)}).`,
      next(`edit ${name}`, `deploy ${name}`),
    ]);
  }
  const copies = await collect((page) => client.listStagingCopies({ agent, ...page }));
  const lines = table(
    copies,
    {
      name: (copy) => copy.name,
      active: (copy) => copy.activeRevision,
      mode: modeOf,
      created: (copy) => byAndWhen(named(copy.createdBy), copy.createdAt),
    },
    `${agent} has no staging copies. \`revline staging ${agent} NAME\` makes one.`,
  );
  report(copies, lines);
}

interface DeployOptions extends Guarded, Planned, Replaces, Yes {
  name?: string;
  description?: string;
}

async function deploy(context: Context, copy: string, options: DeployOptions): Promise<void> {
  const { client, report } = context;
  const { replaces, name, description } = options;
  const rollout = rolloutRequest(options);
  const [{ stagingOf }, source] = await Promise.all([
    client.getAgent({ agent: copy }),
    client.getActiveRevision({ agent: copy }),
  ]);
  const live = stagingOf === null ? undefined : await client.getActiveRevision({ agent: stagingOf });
  if (live && live.hash !== source.hash) {
    const lines = differenceLines(
      await client.diffRevision({ agent: copy, revision: source.number, baseAgent: live.agent, base: live.number }),
    );
    const title = bold(`${live.agent}: revision ${source.number} of ${copy} in place of revision ${live.number}`);
    const tried = triedLines(await client.previewDeploy({ agent: copy }), await namingOf(client));
    await confirm(
      context,
      options,
      [title, ...(rollout ? [planLine(rollout)] : []), '', ...lines, ...tried],
      `Deploy ${copy}?`,
    );
  }
  const active = await client.deployStagingCopy({
    agent: copy,
    hash: source.hash,
    replaces,
    name,
    description,
    guard: guardRequest(options),
    rollout,
  });
  if (active.rollout) return report(active, startedLines(active.rollout));
  const news = active.number === live?.number ? 'Nothing to deploy.' : 'Deployed.';
  report(active, [
    `${news} Revision ${active.number} of ${active.agent} is active.`,
    ...armedLines(options, active),
    ...triggerLines(active.agent, active),
  ]);
}
