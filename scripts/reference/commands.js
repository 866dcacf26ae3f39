import { Help } from 'commander';
import { CLIENT_OPTIONS } from '../../dist/apps/cli/base/client-command.js';
import { pathOf } from '../../dist/apps/cli/base/help.js';
import { COMMANDS } from '../../dist/apps/cli/commands.js';
import { MANUAL } from '../../dist/apps/cli/base/manual.js';
import { buildProgram } from '../../dist/apps/cli/program.js';
import { code, table } from './markdown.js';

const help = new Help();

function section(command) {
  const head = [`### revline ${pathOf(command)}`, `${command.description()}.`];
  if (command.commands.length > 0) return [...head, ...command.commands.flatMap(section)];
  const [example, notes = ''] = MANUAL[pathOf(command)];
  const terms = command.usage().split(' ').slice(1);
  const rows = [
    ...command.registeredArguments.map((each, at) => [code(terms[at]), help.argumentDescription(each)]),
    ...command.options
      .filter(({ hidden, helpGroupHeading }) => !hidden && helpGroupHeading !== CLIENT_OPTIONS)
      .map((each) => [code(each.flags), help.optionDescription(each) + (each.mandatory ? ' (required)' : '')]),
  ];
  return [...head, `\`\`\`sh\nrevline ${example}\n\`\`\``, notes, table(['Takes', 'Meaning'], rows)];
}

export async function commandsPage() {
  const { commands } = await buildProgram();
  const groups = Object.entries(COMMANDS).map(([heading, group]) => [heading, Object.keys(group)]);
  const links = (names) => names.map((name) => `[${code(name)}](#revline-${name})`).join(', ');
  return [
    '# Commands',
    'Those that call a server also take `--url`, `--workspace`, `--data` and `--json`. [The command line](../cli.md) explains\n' +
      'these, the output and the exit codes.',
    table(
      ['Group', 'Commands'],
      groups.map(([heading, names]) => [heading, links(names)]),
    ),
    ...groups.flatMap(([heading, names]) => [
      `## ${heading}`,
      ...commands.filter((command) => names.includes(command.name())).flatMap(section),
    ]),
  ];
}
