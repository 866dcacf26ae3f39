import type { Command } from 'commander';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { differenceLines } from '../../base/output/difference.js';
import { bold } from '../../base/output/style.js';
import { chosenRevision, draftArgument, myEdits, noteUnsavedEdits, placeOf } from './drafts.js';
import { editsDifference } from './saving.js';

export function addDiff(program: Command): void {
  agentCommand(program, 'diff', 'Compare a revision with the active one, or two revisions')
    .addArgument(draftArgument())
    .argument('[other]', 'show what changes from the first revision to this one', positiveInteger)
    .option('--edits', 'compare your unsaved edits with the saved draft')
    .action(connected(diff));
}

async function diff(
  context: Context,
  agent: string,
  first: number | undefined,
  second: number | undefined,
  { edits }: { edits?: boolean },
): Promise<void> {
  const { client, report } = context;
  if (edits && second !== undefined) throw new UsageError('--edits takes one draft.');
  const revision = await chosenRevision(client, agent, second ?? first);
  if (edits) return diffEdits(context, revision);

  const difference = await client.diffRevision({ ...placeOf(revision), base: second && first });
  const base = `revision ${difference.base}${second ? '' : ' (active)'}`;
  report(difference, [
    bold(`${agent}: from ${base} to revision ${revision.number}`),
    '',
    ...differenceLines(difference),
  ]);
  await noteUnsavedEdits(client, revision);
}

async function diffEdits({ client, report }: Context, draft: Revision): Promise<void> {
  const difference = editsDifference(draft, await myEdits(client, draft));
  const title = `${draft.agent}: from version ${draft.version} of revision ${draft.number} to your edits`;
  report(difference, [bold(title), '', ...differenceLines(difference)]);
}
