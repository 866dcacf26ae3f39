import { expect, test } from '@jest/globals';
import type { Command } from 'commander';
import { buildProgram } from '../../apps/cli/program.js';
import { AT_A_COMMAND, blocksOf, PAGES, proseOf } from './pages.js';

function lenient(parse) {
  return (text, earlier) => {
    try {
      return parse(text, earlier);
    } catch {
      return text;
    }
  };
}

/** A mention may leave out what is required, or list options that exclude each other. Any page may have `N` for a number. */
function disarm(command: Command, isMention: boolean) {
  command.configureOutput({ writeOut: () => {}, writeErr: () => {} });
  if (command.parent && command.commands.length === 0) command.action(() => {});
  for (const input of [...command.options, ...command.registeredArguments]) input.parseArg &&= lenient(input.parseArg);
  for (const option of command.options) {
    if (isMention || option.envVar) option.mandatory = false;
    if (isMention) Object.assign(option, { conflictsWith: [] });
  }
  if (isMention) for (const argument of command.registeredArguments) argument.required = false;
  for (const child of command.commands) disarm(child, isMention);
}

/** Up to where the shell takes over. The brackets of a synopsis are dropped. */
function wordsOf(line: string) {
  const words = line.replace(/[[\]]…?/g, '').match(/(?:"[^"]*"|'[^']*'|[^\s'")])+|\)/g) ?? [];
  const end = words.findIndex((word) => /^([|<>#&;)]|2>)/.test(word));
  return end < 0 ? words : words.slice(0, end);
}

async function faultOf(line: string, isMention: boolean) {
  const words = wordsOf(line);
  const program = await buildProgram(words[0]);
  disarm(program, isMention);
  const error = await program.parseAsync(words, { from: 'user' }).then(
    () => undefined,
    (error) => error,
  );
  const isExcused = error?.exitCode === 0 || (isMention && error?.code === 'commander.optionMissingArgument');
  return error && !isExcused ? [`revline ${line}: ${error.message}`] : [];
}

const all = (text: string, pattern: RegExp) => text.match(pattern) ?? [];
const inBlocks = (page: string) =>
  blocksOf(page)
    .filter(({ language }) => language !== 'python')
    .flatMap(({ code }) => all(code, new RegExp(`(?<=${AT_A_COMMAND}revline ).*`, 'gm')));
const inProse = (page: string) => all(proseOf(page), /(?<=`revline\s)(?!help COMMAND)[^`]+/g);

test('every command on a page is a real one, with real options', async () => {
  const faults = await Promise.all([
    ...PAGES.flatMap(inBlocks).map((line) => faultOf(line, false)),
    ...[...PAGES, 'docs/reference/commands.md'].flatMap(inProse).map((line) => faultOf(line, true)),
  ]);
  expect(faults.length).toBeGreaterThan(100);
  expect(faults.flat()).toEqual([]);
});

test.each(['rolback a', 'rollback', 'rollback a --too 1', 'pause a b', 'members add a'])(
  '`revline %s` would be found out',
  async (line) => expect(await faultOf(line, false)).toHaveLength(1),
);
