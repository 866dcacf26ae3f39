import type { Command } from 'commander';
import type { Preview } from '#libs/api/routes/releases/activation';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { bold, dim } from '../../base/output/style.js';
import { details } from '../../base/output/table.js';
import { modeOf } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { chosenRevision, draftArgument, noteUnsavedEdits, openDraft, placeOf } from '../revisions/drafts.js';
import { previewLines, triedLines, triggerLines } from '../revisions/revision-lines.js';
import { type Replaces, replacesOption, requireReplaceable } from './activation.js';
import { armedLines, type Guarded, guardRequest, withGuardOptions } from './guard.js';

interface Options extends Guarded, Replaces, Yes {
  name?: string;
  description?: string;
  preview?: boolean;
}

export function addActivate(program: Command): void {
  withGuardOptions(agentCommand(program, 'activate', 'Show what a revision would change, and make it the active one'))
    .addArgument(draftArgument())
    .option('--name <text>', 'what to call the revision (default: written from the diff)')
    .option('--description <text>', 'why it was made (default: written from the diff)')
    .option('--preview', 'only show the preview')
    .addOption(replacesOption())
    .addOption(yesOption())
    .action(connected(activate));
}

async function activate(context: Context, agent: string, number: number | undefined, options: Options): Promise<void> {
  const { client, report } = context;
  const { name, description } = options;
  const guard = guardRequest(options);
  // Read before the preview, so that its hash can never be newer than what is shown.
  const target = await chosenRevision(client, agent, number);
  if (target.state === 'draft') openDraft(target);
  const [preview, wiring] = await Promise.all([client.previewActivation(placeOf(target)), client.getAgent({ agent })]);
  const { revision, replaces, rollback } = preview;
  if (revision === replaces) {
    // The server refuses this unless the guard was armed, so that nobody believes in one that is not there.
    const same =
      guard && !options.preview
        ? await client.activateRevision({ ...placeOf(target), ifActive: revision, guard })
        : target;
    return report(options.preview ? preview : same, [
      `Revision ${revision} of ${agent} is already active.`,
      ...(options.preview ? [] : armedLines(options, same)),
    ]);
  }

  const note = { Name: name ?? preview.name, Description: description ?? preview.description };
  const lines = [
    `${bold(`${agent}: ${rollback ? 'back to revision' : target.state} ${revision} in place of revision ${replaces}`)} (${modeOf(wiring)})`,
    ...(rollback ? [] : details(note)),
    '',
    ...previewLines(preview),
    ...triedLines(preview, await namingOf(client)),
  ];
  await noteUnsavedEdits(client, target);
  if (options.preview) return report(preview, [...lines, ...obstacles(preview)]);
  await requireReplaceable(client, placeOf(target), options, preview.outdated);
  await confirm(context, options, lines, `Activate revision ${revision}?`);

  const active = await client.activateRevision({
    ...placeOf(target),
    name,
    description,
    replaces: options.replaces,
    ifActive: replaces,
    hash: target.hash,
    guard,
  });
  report(active, [
    `Revision ${revision} of ${agent} is active.`,
    ...armedLines(options, active),
    ...triggerLines(agent, active),
    dim(`To undo: revline ${rollback ? `activate ${agent} ${replaces}` : `rollback ${agent} --to ${replaces}`}`),
  ]);
}

function obstacles({ outdated, reviewRequired, replaces }: Preview): string[] {
  return [
    ...(outdated
      ? [
          '',
          `The draft is outdated: it would undo a later change. \`revline rebase\` keeps both, or else it needs --replaces ${replaces}.`,
        ]
      : []),
    ...(reviewRequired ? ['', 'It needs an approval first.'] : []),
  ];
}
