import { basename } from 'node:path';
import type { Command } from 'commander';
import { LIMITS } from '#libs/configuration/limits';
import { Configuration } from '#libs/configuration/schema';
import { count } from '#libs/wording/words';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { readBytes } from '../../base/local-files.js';
import { next } from '../../base/output/words.js';
import { chosenRevision, configOf, myEdits, openDraft, revisionAndFiles } from './drafts.js';
import { keepEdits, saveDraft } from './saving.js';

export function addAttach(program: Command): void {
  agentCommand(program, 'attach', 'Upload a file into a draft, in place of any with its name')
    .usage('[options] <agent> [revision] <file>')
    .argument('<revision-and-file...>', 'the draft (default: the one open draft), and the file')
    .option('--name <name>', "its name in the configuration (default: the file's)")
    .action(connected(attach));
}

async function attach(context: Context, agent: string, words: string[], options: { name?: string }): Promise<void> {
  const { client, say, report } = context;
  const { number, files } = revisionAndFiles(words);
  const [path] = files;
  if (path === undefined || files.length > 1) throw new UsageError('Name one file to attach.');
  if (path === '-' && !options.name) throw new UsageError('Standard input needs a --name.');
  const name = options.name ?? basename(path);
  const content = await readBytes(path, LIMITS.fileBytes);

  const draft = openDraft(await chosenRevision(client, agent, number));
  const edits = await myEdits(client, draft);
  const before = configOf<Record<string, unknown>>(edits?.config ? edits : draft);
  const attached = Configuration.shape.files.safeParse(before.files).data ?? [];
  const { id, bytes } = await client.uploadFile({ content });
  const index = attached.findIndex((file) => file.name === name);
  const config = { ...before, files: attached.toSpliced(index < 0 ? attached.length : index, 1, { name, file: id }) };

  const uploaded = `Uploaded ${name} (${count(bytes, 'byte')}).`;
  if (edits) {
    // A save would clear the edits, or save them unasked.
    const lines = [
      `${uploaded} It is in your unsaved edits of draft ${draft.number}.`,
      next(`save ${agent} ${draft.number}`),
    ];
    return report(await keepEdits(client, draft, edits, { config }), lines);
  }
  say(uploaded);
  await saveDraft(context, draft, { config, base: draft.version, edits });
}
