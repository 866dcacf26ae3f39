import { type Command, Option } from 'commander';
import { count } from '#libs/wording/words';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { Failure, systemReason, UsageError } from '../../base/errors.js';
import { wholeRunId } from '../../base/lists.js';
import { withProgress } from '../../base/output/progress.js';
import { next, shellWord } from '../../base/output/words.js';
import { exportPerson } from './export-person.js';

interface Options {
  out?: string;
  run?: string;
  receipt?: true;
  user?: string;
}

export function addExport(program: Command): void {
  clientCommand(program, 'export', 'Write the log and a signed checkpoint, for `revline verify`')
    .option('--out <dir>', 'the folder, made if it is missing (default: a new one here)')
    .option('--run <id>', 'only this run, with its configuration and inclusion proofs')
    .option('--receipt', "with --run: for its customer, without the configuration, files and verdicts' reasons")
    .addOption(
      new Option('--user <id>', "instead, what this person's runs hold, to answer their request").conflicts([
        'run',
        'receipt',
      ]),
    )
    .action(
      connected((context, options: Options) => {
        const { user, out = newFolderFor(options) } = options;
        return user === undefined ? exportLog(context, out, options) : exportPerson(context, user, out);
      }),
    );
}

/** A user's id is any text, and is theirs, so it is no part of the name. */
function newFolderFor({ user, receipt }: Options): string {
  const kind = user !== undefined ? 'person' : receipt ? 'receipt' : 'export';
  return `${kind}-${new Date().toISOString().replace(/[-:.]/g, '')}`;
}

async function exportLog({ client, report }: Context, out: string, { run: named, receipt }: Options): Promise<void> {
  if (receipt && !named) throw new UsageError('A receipt is of one run. Name it with --run.');
  const run = named && (await wholeRunId(client, named));
  const { writeExport } = await import('./write-export.js');
  const written = await withProgress('Exporting {bar} {value}/{total} events', (progress) =>
    writeExport(client, out, run, progress, receipt),
  ).catch((error: NodeJS.ErrnoException) => {
    throw error.syscall ? new Failure(`Cannot write the export to ${out}: ${systemReason(error)}.`) : error;
  });
  const behind = written.witnesses.filter(({ later }) => later > 0);
  const cosigners = written.witnesses.filter(({ later }) => later < (run ? 1 : written.events));
  const trusting = cosigners.map(({ key }) => ` --witness ${shellWord(key)}`).join('');
  report({ out, run: run ?? null, ...written }, [
    `Exported ${count(written.events, 'event')} to ${out}.`,
    ...behind.map(
      ({ name, later }) => `${name} has yet to cosign ${later} of them: see \`revline witnesses\`, and export again.`,
    ),
    receipt
      ? "It holds the run's transcript and its tools' replies. Read them before you pass it on."
      : "Keep the verifier key and the checkpoint where the server's operators cannot change them.",
    next(`verify ${shellWord(out)} --key ${shellWord(written.verifierKey)}${trusting}`),
  ]);
}
