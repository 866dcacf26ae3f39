import type { Command } from 'commander';
import { count } from '#libs/wording/words';
import { DEFAULT_DATA } from '../base/connection.js';
import { withProgress } from '../base/output/progress.js';
import { print, printJson } from '../base/output/terminal.js';

export function addRebuild(program: Command): void {
  program
    .command('rebuild')
    .description("Delete a stopped server's views, and build them again from the log")
    .option('--data <dir>', 'the data folder', DEFAULT_DATA)
    .option('--json', 'print the result as JSON')
    .action((_, command: Command) => rebuild(command.optsWithGlobals()));
}

async function rebuild({ data, json }: { data: string; json?: boolean }): Promise<void> {
  const { rebuildViews } = await import('../../server/maintenance/rebuild.js');
  const rebuilt = await withProgress('Rebuilding {bar} {percentage}%', (progress) =>
    rebuildViews(data, process.env.REVLINE_STORE || undefined, (share) => progress.update(share, 1)),
  );
  if (json) printJson(rebuilt);
  else print(`Rebuilt the views of ${count(rebuilt.workspaces, 'workspace')} from ${count(rebuilt.events, 'event')}.`);
}
