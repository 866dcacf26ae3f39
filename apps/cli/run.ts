import { CommanderError } from 'commander';
import { explain, UsageError } from './base/errors.js';
import { tolerateClosedPipes, warn } from './base/output/terminal.js';
import { buildProgram } from './program.js';

function fail(error: unknown): void {
  // Commander has already printed its complaint, or the help that was asked for.
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  warn(explain(error));
  process.exitCode = error instanceof UsageError ? 2 : 1;
}

export async function run(): Promise<void> {
  tolerateClosedPipes();
  process.on('uncaughtException', (error) => {
    fail(error);
    process.exit();
  });
  await (await buildProgram(process.argv[2])).parseAsync().catch(fail);
}
