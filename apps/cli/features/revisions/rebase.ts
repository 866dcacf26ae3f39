import { type Command, InvalidArgumentError } from 'commander';
import { type Keep, Side } from '#libs/configuration/merge';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { loadAgentFile, noteOtherName } from '../../base/local-files.js';
import { next } from '../../base/output/words.js';
import { chosenRevision, myLastVersion, noteUnsavedEdits, placeOf, revisionAndFiles } from './drafts.js';

interface Options {
  keep?: Keep;
  base?: number;
}

export function addRebase(program: Command): void {
  agentCommand(program, 'rebase', "Merge a draft with production's changes, or a stale save with a colleague's")
    .usage('[options] <agent> [revision] [file]')
    .argument('[revision-and-file...]', 'the draft (default: the one open draft), and a file whose save was stale')
    .option('--keep <sides>', 'in a conflict: mine, theirs or both, or a list with one for each', sides)
    .option('--base <version>', 'the version that the file builds on (default: your last save)', positiveInteger)
    .action(connected(rebase));
}

function sides(text: string): Keep {
  const { data } = Side.array().safeParse(text.split(',').map((word) => word.trim()));
  if (!data) throw new InvalidArgumentError('Expected mine, theirs or both, or a list of them with commas.');
  return data.length === 1 ? data[0]! : data;
}

async function rebase({ client, report }: Context, agent: string, words: string[], options: Options): Promise<void> {
  const { number, files } = revisionAndFiles(words);
  if (files.length > 1) throw new UsageError('Rebase takes at most one file.');
  if (options.base && files.length === 0) throw new UsageError('--base goes with a file.');
  const file = files[0] === undefined ? undefined : await loadAgentFile(files[0]);
  if (file) noteOtherName(file, agent);
  const draft = await chosenRevision(client, agent, number);
  const sent = file && { config: file.config, baseVersion: options.base ?? (await myLastVersion(client, draft)) };
  const rebased = await client.rebaseDraft({ ...placeOf(draft), ...sent, keep: options.keep });
  await noteUnsavedEdits(client, rebased);
  const place = `${agent} ${draft.number}`;
  report(rebased, [
    rebased.version === draft.version
      ? `Draft ${draft.number} of ${agent} is up to date already.`
      : `Saved both changes as version ${rebased.version} of draft ${draft.number} of ${agent}.`,
    next(`diff ${place}`, `test ${place}`, `activate ${place}`),
  ]);
}
