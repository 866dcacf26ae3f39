import type { Command } from 'commander';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { differenceLines } from '../../base/output/difference.js';
import { bold } from '../../base/output/style.js';
import { next } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { chosenRevision, draftArgument, placeOf } from './drafts.js';
import { fileLines, triedLines } from './revision-lines.js';

interface Options extends Yes {
  hash?: string;
}

export function addApprove(program: Command): void {
  agentCommand(program, 'approve', "Review a colleague's revision, and approve exactly what it holds")
    .addArgument(draftArgument())
    .option('--hash <hash>', 'the hash that you read earlier, from `revline show`')
    .addOption(yesOption())
    .action(connected(approve));
}

async function approve(context: Context, agent: string, number: number | undefined, options: Options): Promise<void> {
  const named = await namingOf(context.client);
  const { client, report } = context;
  // Read before the diff, so that its hash can never be newer than what is shown.
  const revision = await chosenRevision(client, agent, number);
  const isActive = revision.state === 'active';
  const content = isActive ? await fileLines(revision) : differenceLines(await client.diffRevision(placeOf(revision)));
  const title = `${agent}: revision ${revision.number}, version ${revision.version}, saved by ${revision.savedBy.map(named).join(', ')}`;
  const tried = triedLines(await client.getReview(placeOf(revision)), named);
  await confirm(context, options, [bold(title), '', ...content, ...tried], `Approve revision ${revision.number}?`);

  const approved = await client.approveRevision({ ...placeOf(revision), hash: options.hash ?? revision.hash });
  report(approved, [
    `Revision ${approved.number} of ${agent} is approved, by ${named(approved.approvedBy)}.`,
    ...(isActive ? [] : [next(`activate ${agent} ${approved.number}`)]),
  ]);
}
