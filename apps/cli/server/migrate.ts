import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { count } from '#libs/wording/words';
import { DEFAULT_DATA } from '../base/connection.js';
import { print, printJson } from '../base/output/terminal.js';
import { shellWord } from '../base/output/words.js';

interface Options {
  from: string;
  to: string;
  json?: boolean;
}

export function addMigrate(program: Command): void {
  program
    .command('migrate')
    .description("Copy a stopped deployment's logs and content to another store")
    .option('--from <place>', 'a data folder, or a postgres:// or esdb:// URL', DEFAULT_DATA)
    .addOption(new Option('--to <place>', 'the same').env('REVLINE_STORE').makeOptionMandatory())
    .option('--json', 'print the result as JSON')
    .action((_, command: Command) => migrate(command.optsWithGlobals()));
}

async function migrate({ from, to, json }: Options): Promise<void> {
  const { isStoreUrl, migrateBetween } = await import('../../server/maintenance/migrate.js');
  const workspaces = [];
  for await (const log of migrateBetween(from, to)) {
    workspaces.push(log);
    if (!json) print(`${log.workspace}: ${count(log.events, 'event')}, ${log.copied} copied now`);
  }
  if (json) return printJson({ workspaces });
  const keyFile = join(from, 'key');
  const key = existsSync(keyFile) ? `"$(cat ${shellWord(keyFile)})"` : '<the same key as before>';
  print([
    '',
    'The target holds the same bytes as the source. Tokens and checkpoints stay valid. Start on it with:',
    isStoreUrl(to)
      ? `  REVLINE_KEY=${key} REVLINE_STORE=<its URL> revline serve`
      : `  REVLINE_KEY=${key} revline serve --data ${shellWord(to)}   # with REVLINE_STORE unset`,
  ]);
}
