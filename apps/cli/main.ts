#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { addClientOptions } from './client-command.js';
import { COMMANDS } from './commands.js';
import { explain, UsageError } from './errors.js';
import { addGuidance, HELP_LAYOUT } from './help.js';
import { printable } from './output/style.js';
import { tolerateClosedPipes, warn } from './output/terminal.js';

const { version, description } = createRequire(import.meta.url)('../../../package.json') as Record<
  'version' | 'description',
  string
>;

async function buildProgram(firstWord = ''): Promise<Command> {
  const program = new Command('revline')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .configureHelp(HELP_LAYOUT)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) })
    .addHelpText('after', '\nNew here? `revline demo` plays the whole story on a scratch server.');
  addClientOptions(program);
  const isCommand = Object.values(COMMANDS).some((commands) => Object.hasOwn(commands, firstWord));
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(`${heading}:`);
    const needed = Object.entries(commands).filter(([name]) => !isCommand || name === firstWord);
    for (const addTo of await Promise.all(needed.map(([, load]) => load()))) addTo(program);
  }
  program.helpCommand(true);
  addGuidance(program);
  return program;
}

function fail(error: unknown): void {
  // Commander has already printed its complaint, or the help that was asked for.
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  warn(explain(error));
  process.exitCode = error instanceof UsageError ? 2 : 1;
}

tolerateClosedPipes();
process.on('uncaughtException', (error) => {
  fail(error);
  process.exit();
});
await (await buildProgram(process.argv[2])).parseAsync().catch(fail);
