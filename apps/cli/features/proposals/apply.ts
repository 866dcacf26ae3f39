import type { Command } from 'commander';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { Failure, isProblem } from '../../base/errors.js';
import { differenceLines } from '../../base/output/difference.js';
import { bold, yellow } from '../../base/output/style.js';
import { warn } from '../../base/output/terminal.js';
import { namingOf } from '../../base/people.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { armedLines, type Guarded, guardRequest, withGuardOptions } from '../releases/guard.js';
import {
  planLine,
  type Planned,
  rolloutRequest,
  startedLines,
  withRolloutOptions,
} from '../releases/rollout-options.js';
import { noteUnsavedEdits, placeOf } from '../revisions/drafts.js';
import { previewLines, triedLines, triggerLines } from '../revisions/revision-lines.js';
import { standingLines } from './proposal-lines.js';

interface ApplyOptions extends Guarded, Planned, Yes {
  name?: string;
  description?: string;
}

export function addApply(program: Command): void {
  withRolloutOptions(withGuardOptions(clientCommand(program, 'apply', "Make a proposal's change the active revision")))
    .argument('<proposal>', 'its id')
    .option('--name <text>', 'what to call the revision (default: written from the diff)')
    .option('--description <text>', 'why it was made (default: written from the diff)')
    .addOption(yesOption())
    .action(connected(apply));
}

export function addRestore(program: Command): void {
  clientCommand(program, 'restore', 'Take an applied proposal back')
    .argument('<proposal>', 'its id')
    .option('-m, --reason <text>', 'why, for the log')
    .addOption(yesOption())
    .action(connected(restore));
}

async function apply(context: Context, proposal: string, options: ApplyOptions): Promise<void> {
  const { client, report } = context;
  const { name, description } = options;
  const guard = guardRequest(options);
  const rollout = rolloutRequest(options);
  const read = await client.getProposal({ proposal });
  const { agent, base, round } = read;
  const draft = read.revision && read.open ? await client.getRevision({ agent, revision: read.revision }) : undefined;
  if (draft) await noteUnsavedEdits(client, draft);
  const changed = read.draftHash ? draft : undefined;
  let draftHash = changed?.hash;
  // Where there is nothing to apply, the server says why.
  if (read.actions.apply.allowed && read.diff) {
    const title = bold(`${agent}: proposal ${proposal} in place of revision ${base}`);
    const including = changed ? [`With what has been saved in its draft ${changed.number} since it was staged.`] : [];
    const difference = changed ? await client.diffRevision(placeOf(changed)) : read;
    const preview = await client.previewApply({ proposal, draftHash: read.draftHash ?? undefined });
    const { reviewRequired } = preview;
    // An unchanged draft is named too, so that a save while the question stands is not left out.
    if (preview.draft) draftHash = draft?.hash;
    const review = reviewRequired ? [yellow(`It needs a review first, so revision ${base} stays active for now.`)] : [];
    const question = reviewRequired && !draft ? 'Stage it for review?' : 'Apply it?';
    const plan = rollout ? [planLine(rollout)] : [];
    const lines = [
      title,
      ...including,
      ...review,
      ...plan,
      '',
      ...differenceLines(difference),
      ...triedLines(preview, await namingOf(client)),
    ];
    await confirm(context, options, lines, question);
  }
  const applied = await client.applyProposal({ proposal, round, draftHash, name, description, guard, rollout });
  if (applied.rollout) return report(applied, startedLines(applied.rollout));
  if (rollout && applied.open)
    warn(`${yellow('note:')} No rollout has started. Give --rollout again when you apply it.`);
  const unguarded = guard ? [`${yellow('note:')} No guard is armed yet. Give --guard again when you apply it.`] : [];
  report(applied, [
    ...triggerLines(agent, applied),
    ...(applied.guard ? armedLines(options, applied) : unguarded),
    ...standingLines(applied),
  ]);
}

async function restore(context: Context, proposal: string, options: Yes & { reason?: string }): Promise<void> {
  const { client, report } = context;
  const { agent, revision, previous, actions } = await client.getProposal({ proposal });
  if (actions.restore.allowed && previous !== null) {
    const preview = await client.previewActivation({ agent, revision: previous });
    const title = bold(`${agent}: back to revision ${previous} in place of revision ${revision}`);
    await confirm(context, options, [title, '', ...previewLines(preview)], `Restore revision ${previous}?`);
  }
  const restored = await client.restoreProposal({ proposal, reason: options.reason }).catch((error: unknown) => {
    if (!isProblem(error, 'active-changed')) throw error;
    throw new Failure(error.message, `\`revline rollback ${agent} --to N\` does that.`, error);
  });
  report(restored, [...triggerLines(agent, restored), ...standingLines(restored)]);
}
