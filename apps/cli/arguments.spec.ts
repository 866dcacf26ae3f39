import { beforeAll, expect, test } from '@jest/globals';
import { Command, type Option } from 'commander';
import { COMMANDS } from './commands.js';

const optionsOf = (command: Command): Option[] => [...command.options, ...command.commands.flatMap(optionsOf)];
const program = new Command();
beforeAll(async () => {
  for (const load of Object.values(COMMANDS).flatMap(Object.values)) (await load())(program);
});

test.each([
  ['--since', '2027-01-02T00:00:00.000Z'],
  ['--until', '2027-01-02T23:59:59.999Z'],
  ['--as-of', '2027-01-02T23:59:59.999Z'],
  ['--expires', '2027-01-02T23:59:59.999Z'],
])('a date includes its day, in the %s of every command', (flag, time) => {
  const options = optionsOf(program).filter(({ flags }) => flags === `${flag} <when>`);
  expect(new Set(options.map(({ parseArg }) => parseArg!('2027-01-02', undefined)))).toEqual(new Set([time]));
});

test.each(['--as-of', '--priority', '--limit'])('%s refuses an integer that it would round', (flag) => {
  const { parseArg } = optionsOf(program).find(({ long }) => long === flag)!;
  expect(() => parseArg!('9007199254740993', undefined)).toThrow('whole number');
});
