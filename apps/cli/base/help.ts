import { type Command, Help, type HelpConfiguration } from 'commander';
import { CLIENT_OPTIONS } from './client-command.js';

export const HELP_LAYOUT: HelpConfiguration = {
  subcommandTerm: (command) => command.name(),
  // What every client command takes comes after what is particular to this one.
  groupItems(...args) {
    const groups = [...new Help().groupItems(...args)];
    return new Map(
      groups.sort(([left], [right]) => Number(left === CLIENT_OPTIONS) - Number(right === CLIENT_OPTIONS)),
    );
  },
};

/** A mistyped word after a group, such as `members`, is blamed on its default command, so the others are named too. */
export function addGuidance(command: Command): void {
  const usage = `Usage: ${command.createHelp().commandUsage(command)}`;
  const group = command.parent?.parent && command.parent;
  const others = group
    ? [`The commands of ${group.name()}: ${group.commands.map((one) => one.name()).join(', ')}.`]
    : [];
  command.showHelpAfterError([usage, ...others, 'Add --help for more.'].join('\n'));
  const [first] = command.commands;
  if (first && command.parent)
    command.addHelpText('after', `\nEach has its own options, as \`${first.name()} --help\` shows.`);
  command.commands.forEach(addGuidance);
}
