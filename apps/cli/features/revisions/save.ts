import type { Command } from 'commander';
import { sameValue } from '#libs/configuration/normalise';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { Failure, UsageError } from '../../base/errors.js';
import { keptKeysNotice, loadAgentFile, noteOtherName } from '../../base/local-files.js';
import { chosenRevision, configOf, myEdits, myLastVersion, openDraft, placeOf, revisionAndFiles } from './drafts.js';
import { saveDraft } from './saving.js';

interface Options {
  fromVersion?: number;
  base?: number;
}

export function addSave(program: Command): void {
  agentCommand(program, 'save', 'Save your edits, or a file, as a version of a draft')
    .usage('[options] <agent> [revision] [file]')
    .argument('[revision-and-file...]', 'the draft (default: the one open draft), and a file in place of your edits')
    .option('--from-version <version>', 'restore this earlier version of the draft', positiveInteger)
    .option('--base <version>', "the version that you build on, once you have seen a colleague's save", positiveInteger)
    .action(connected(save));
}

async function save(context: Context, agent: string, words: string[], { fromVersion, base }: Options): Promise<void> {
  const { client, say, report } = context;
  const { number, files } = revisionAndFiles(words);
  if (files.length + Number(fromVersion !== undefined) > 1) {
    throw new UsageError('Save takes one source: your edits, one file, or --from-version.');
  }
  const file = files[0] === undefined ? undefined : await loadAgentFile(files[0]);
  const draft = openDraft(await chosenRevision(client, agent, number));
  const edits = await myEdits(client, draft);
  const restored = fromVersion && configOf(await client.getVersion({ ...placeOf(draft), version: fromVersion }));
  const config = file?.config ?? restored;

  if (!config) {
    if (edits) return saveDraft(context, draft, { config: edits.config ?? {}, base: base ?? edits.baseVersion, edits });
    return report(draft, `You have no edits of draft ${draft.number} of ${agent}, so there is nothing to save.`);
  }
  if (edits?.differs && !sameValue(edits.config, config)) {
    throw new Failure(
      `You have unsaved edits of draft ${draft.number}, which this save would clear.`,
      `Run \`revline save ${agent} ${draft.number}\` or \`revline discard ${agent} ${draft.number}\` first.`,
    );
  }
  if (!file) return saveDraft(context, draft, { config, base: base ?? draft.version, edits });
  noteOtherName(file, agent);
  say(keptKeysNotice(file));
  await saveDraft(context, draft, {
    config,
    base: base ?? (await myLastVersion(client, draft)),
    edits,
    file: files[0],
  });
}
