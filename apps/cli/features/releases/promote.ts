import type { Command } from 'commander';
import type { Agent } from '#libs/api/routes/agents';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { differenceLines } from '../../base/output/difference.js';
import { bold } from '../../base/output/style.js';
import { modeOf } from '../../base/output/words.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { myEdits, openDraft, placeOf } from '../revisions/drafts.js';
import { previewLines, triggerLines } from '../revisions/revision-lines.js';
import { editsDifference } from '../revisions/saving.js';
import { type Replaces, replacesOption, requireReplaceable } from './activation.js';
import { armedLines, type Guarded, guardRequest, withGuardOptions } from './guard.js';

export function addPromote(program: Command): void {
  withGuardOptions(agentCommand(program, 'promote', 'Take an agent out of dry run, so that it writes for real'))
    .argument('[revision]', 'first save your edits of this draft, and activate it', positiveInteger)
    .addOption(replacesOption())
    .addOption(yesOption())
    .action(connected(promote));
}

async function promote(
  context: Context,
  agent: string,
  number: number | undefined,
  options: Guarded & Replaces & Yes,
): Promise<void> {
  const { client, report } = context;
  const before = await client.getAgent({ agent });
  const revision = number ?? before.activeRevision;
  const guard = guardRequest(options);
  if (before.mode === 'live' && revision === before.activeRevision) {
    // The server refuses this unless the guard was armed.
    const same = guard
      ? await client.promoteAgent({ agent, ifActive: revision, guard })
      : { ...before, guard: undefined };
    return report(same, [inWords(same), ...armedLines(options, same)]);
  }

  const target = await client.getRevision({ agent, revision });
  if (target.state === 'draft') openDraft(target);
  const preview = await client.previewActivation({ agent, revision });
  await requireReplaceable(client, placeOf(target), options, preview.outdated);
  const edits = await myEdits(client, target);
  const lines = [
    bold(`${agent}: live on revision ${revision}. Runs that are requested from now on write for real.`),
    ...(revision === preview.replaces ? [] : ['', ...previewLines(preview)]),
    ...(edits?.differs
      ? ['', bold('Your edits are saved first:'), ...differenceLines(editsDifference(target, edits))]
      : []),
  ];
  await confirm(context, options, lines, `Promote ${agent}?`);

  const promoted = await client.promoteAgent({
    agent,
    revision,
    replaces: options.replaces,
    ifActive: preview.replaces,
    hash: target.hash,
    ifEdits: edits?.tag ?? 'none',
    guard,
  });
  report(promoted, [inWords(promoted), ...armedLines(options, promoted), ...triggerLines(agent, promoted)]);
}

function inWords(agent: Agent): string {
  return `${agent.name} is ${modeOf(agent)}, on revision ${agent.activeRevision}.`;
}
