import { Command } from 'commander';
import { description, version } from '#libs/package/manifest';
import { addClientOptions } from './client-command.js';
import { COMMANDS } from './commands.js';
import { addGuidance, HELP_LAYOUT } from './help.js';
import { printable } from './output/style.js';
import { honourProxyVariables } from './proxy.js';
import { refuseDroppedFlags } from './repeated-flags.js';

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
  refuseDroppedFlags(program);
  return program;
}
