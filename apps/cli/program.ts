import { Command } from 'commander';
import { description, version } from '#libs/package/manifest';
import { addClientOptions } from './base/client-command.js';
import { addGuidance, HELP_LAYOUT } from './base/help.js';
import { printable } from './base/output/style.js';
import { honourProxyVariables } from './base/proxy.js';
import { refuseDroppedFlags } from './base/repeated-flags.js';
import { COMMANDS } from './commands.js';

/** With only the command that `firstWord` names, or else with all. */
export async function buildProgram(firstWord = ''): Promise<Command> {
  const program = new Command('revline')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .configureHelp(HELP_LAYOUT)
    .exitOverride()
    .hook('preAction', honourProxyVariables)
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) })
    .addHelpText(
      'after',
      '\nNew here? `revline demo` plays the whole story on a scratch server.\n`revline COMMAND --help` has an example.',
    );
  addClientOptions(program);
  const isCommand = Object.values(COMMANDS).some((commands) => Object.hasOwn(commands, firstWord));
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(`${heading}:`);
    const needed = Object.entries(commands).filter(([name]) => !isCommand || name === firstWord);
    for (const addTo of await Promise.all(needed.map(([, load]) => load()))) addTo(program);
  }
  program.helpCommand(true);
  addGuidance(program);
  refuseDroppedFlags(program);
  return program;
}
