import { type Command, Help, type HelpConfiguration } from 'commander';
import { MANUAL } from './manual.js';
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
  if (command.parent) command.addHelpText('after', () => helpAfter(command));
  command.commands.forEach(addGuidance);
}

/** The words after `revline`, such as "runs show". */
export function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}`.trim() : '';
}

function examplesOf(command: Command): string[] {
  const [example] = MANUAL[pathOf(command)] ?? [];
  return example ? [`  revline ${example}`] : command.commands.flatMap(examplesOf);
}

function helpAfter(command: Command): string {
  const [first] = command.commands;
  const notes = first ? `Each has its own options, as \`${first.name()} --help\` shows.` : MANUAL[pathOf(command)]?.[1];
  const wrapped = notes ? ['', new Help().boxWrap(notes, process.stdout.columns || 80)] : [];
  return [...wrapped, '', first ? 'Examples:' : 'Example:', ...examplesOf(command)].join('\n');
}
