import type { Command } from 'commander';
import { count } from '#libs/wording/words';
import { DEFAULT_DATA } from '../base/connection.js';
import { Failure } from '../base/errors.js';
import { print, printJson } from '../base/output/terminal.js';
import { shellWord } from '../base/output/words.js';

interface Options {
  out: string;
  data: string;
  withKey?: boolean;
  json?: boolean;
}

const ABOUT_THE_KEY = {
  included: "It holds the deployment's key, which signs checkpoints and makes tokens. Guard it as you do the server.",
  'left-out':
    'It holds no key, and cannot be restored without one. Keep a copy of the key file somewhere else, or add --with-key.',
  'not-in-folder': 'It holds no key, since the data folder has none. A restore needs the same REVLINE_KEY.',
};

export function addBackup(program: Command): void {
  program
    .command('backup')
    .description("Copy a data folder's logs and check the copy, while its server runs or not")
    .requiredOption('--out <dir>', 'a new or empty folder')
    .option('--data <dir>', 'the data folder', DEFAULT_DATA)
    .option('--with-key', "include the deployment's key and the admin token")
    .option('--json', 'print the result as JSON')
    .action((_, command: Command) => backup(command.optsWithGlobals()));
}

async function backup({ data, out, withKey = false, json }: Options): Promise<void> {
  if (process.env.REVLINE_STORE)
    throw new Failure(
      'REVLINE_STORE is set, so the logs are not in the data folder.',
      "Use that database's own backup.",
    );
  const { backUp } = await import('../../server/maintenance/backup.js');
  const made = await backUp(data, out, { withKey });
  if (json) return printJson({ out, ...made });
  print([
    `Backed up ${count(made.events, 'event')} of ${count(made.workspaces, 'workspace')} to ${out}, and checked the copy.`,
    ...(made.unconfirmed > 0
      ? [
          `The server's journal does not cover ${count(made.unconfirmed, 'event')} yet, so a changed byte in them could go unseen.`,
        ]
      : []),
    ABOUT_THE_KEY[made.key],
    `To restore: stop the server, replace ${shellWord(`${data}/logs`)} with its logs, and start once with --restored REASON.`,
  ]);
}
