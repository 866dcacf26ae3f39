import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { AgentFileError } from '#libs/agent-file/error';
import type { AgentFile } from '#libs/agent-file/read';
import type { Edits, Revision } from '#libs/api/routes/revisions/revisions';
import { sameValue } from '#libs/configuration/normalise';
import { Configuration } from '#libs/configuration/schema';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { explain, Failure } from '../../base/errors.js';
import { keptKeysNotice, loadAgentFile, noteOtherName } from '../../base/local-files.js';
import { warn } from '../../base/output/terminal.js';
import { next, shellWord } from '../../base/output/words.js';
import { ask, canAsk } from '../../base/prompt.js';
import { chosenOrActive, configOf, draftArgument, myEdits, myLastVersion, openDraft } from './drafts.js';
import { editorCommand, runEditor } from './editor.js';
import { keepEdits, saveDraft } from './saving.js';

interface Options {
  fork?: boolean;
  save?: boolean;
  file?: string;
}

export function addEdit(program: Command): void {
  agentCommand(program, 'edit', 'Edit a draft in $VISUAL or $EDITOR, and keep the result as your edits')
    .addArgument(draftArgument())
    .option('--fork', 'fork a new draft first, from that revision or the active one')
    .option('--save', 'save the edits as a version')
    .option('--file <file>', 'edit this file, such as one that an earlier edit left behind')
    .action(connected(edit));
}

async function edit(context: Context, agent: string, number: number | undefined, options: Options): Promise<void> {
  const { client, report, say } = context;
  const editor = editorCommand();
  const draft = await draftToEdit(context, agent, number, options);
  const before = await myEdits(client, draft);
  const baseVersion = before?.baseVersion ?? (options.file ? await myLastVersion(client, draft) : draft.version);
  const keep = async (path: string): Promise<Edits> => {
    const file = await readUntilSound(editor, path);
    noteOtherName(file, agent);
    const edits = await keepEdits(client, draft, before, { config: file.config, baseVersion });
    if (!sameValue(file.config.extra, (before ?? draft).config?.extra)) say(keptKeysNotice(file));
    return edits;
  };

  let edits: Edits | undefined;
  if (options.file === undefined) {
    edits = (await editScratchFile(editor, draft, before, keep)) ?? before;
  } else {
    await runEditor(editor, options.file);
    edits = await keep(options.file);
  }

  const place = `${agent} ${draft.number}`;
  if (!edits) return report(null, `Nothing was changed in draft ${draft.number} of ${agent}.`);
  if (options.save) return saveDraft(context, draft, { config: edits.config ?? {}, base: edits.baseVersion, edits });
  report(edits, [
    `Kept your edits of draft ${draft.number} of ${agent}. They never run until you save them.`,
    ...(edits.savedSince ? ['Somebody has saved the draft since you began.'] : []),
    next(`diff ${place} --edits`, `save ${place}`),
  ]);
}

/** The fork comes before the editor, so that an activation in the meantime marks the draft as outdated. */
async function draftToEdit(
  { client, say }: Context,
  agent: string,
  number: number | undefined,
  { fork }: Options,
): Promise<Revision> {
  if (!fork) {
    const chosen = await chosenOrActive(client, agent, number);
    if (chosen.state === 'draft') return openDraft(chosen);
    const frozen = `Revision ${chosen.number} of ${agent} is ${chosen.state}, so it is frozen.`;
    if (!canAsk() || !(await ask(`${frozen} Fork a draft from it?`))) {
      throw new Failure(frozen, 'Add --fork to edit a new draft of it.');
    }
  }
  const draft = await client.forkRevision({ agent, from: number });
  say(`Forked draft ${draft.number} of ${agent} from revision ${draft.forkedFrom}.`);
  return draft;
}

/** Undefined if the text was left as it was. The file is deleted only once it holds nothing that the server lacks. */
async function editScratchFile(
  editor: string,
  draft: Revision,
  before: Edits | undefined,
  keep: (path: string) => Promise<Edits>,
): Promise<Edits | undefined> {
  const { extension, text } = await asFile(draft.agent, configOf<object>(before?.config ? before : draft));
  const path = join(await mkdtemp(join(tmpdir(), 'revline-')), `draft-${draft.number}${extension}`);
  await writeFile(path, text);
  // Many editors end the last line, whether or not anything was typed.
  const untouched = [text, text.endsWith('\n') ? text : `${text}\n`];
  const isChanged = async (): Promise<boolean> => !untouched.includes(await readFile(path, 'utf8'));
  try {
    await runEditor(editor, path);
    const edits = (await isChanged()) ? await keep(path) : undefined;
    await rm(dirname(path), { recursive: true });
    return edits;
  } catch (error) {
    const resume = `revline edit ${draft.agent} ${draft.number} --file ${shellWord(path)}`;
    if (await isChanged()) warn(['Your text is not lost. To go on with it:', `  ${resume}`]);
    else await rm(dirname(path), { recursive: true });
    throw error;
  }
}

/** Edits that were made through the API need not be a valid configuration, and only JSON can hold those. */
async function asFile(agent: string, config: object): Promise<{ extension: string; text: string }> {
  const { writeAgentFile } = await import('#libs/agent-file/write');
  const { data } = Configuration.safeParse(config);
  if (data) return { extension: '.md', text: writeAgentFile(agent, data) };
  return { extension: '.json', text: `${JSON.stringify(config, null, 2)}\n` };
}

async function readUntilSound(editor: string, path: string): Promise<AgentFile> {
  for (;;) {
    try {
      return await loadAgentFile(path);
    } catch (error) {
      if (!(error instanceof AgentFileError) || !canAsk()) throw error;
      warn(explain(error));
      if (!(await ask('Your text stays in that file. Open it again?'))) throw new Failure('The draft was not changed.');
      await runEditor(editor, path);
    }
  }
}
