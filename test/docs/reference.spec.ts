import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import type { Command } from 'commander';
import { LIMITS } from '#libs/configuration/limits';
import { pathOf } from '../../apps/cli/base/help.js';
import { MANUAL } from '../../apps/cli/base/manual.js';
import { buildProgram } from '../../apps/cli/program.js';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const pagesIn = (folder: string) => Object.fromEntries(readdirSync(folder).map((page) => [page, read(folder, page)]));
const below = (command: Command): Command[] => command.commands.flatMap((each) => [each, ...below(each)]);

test('docs/reference is up to date. If this fails, run `npm run docs`', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'revline-reference-'));
  try {
    await promisify(execFile)(process.execPath, ['scripts/reference/main.js', folder]);
    expect(pagesIn('docs/reference')).toEqual(pagesIn(folder));
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test('the help of every command and subcommand has an example of it', async () => {
  const commands = below(await buildProgram());
  for (const command of commands) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(new RegExp(`\nExamples?:\n  revline ${pathOf(command).replace(/ list$/, '')}`));
  }
  const leaves = commands.filter((command) => command.commands.length === 0);
  expect(Object.keys(MANUAL).sort()).toEqual(leaves.map(pathOf).sort());
});

test('each example parses, values included, and reaches its own command', async () => {
  for (const [path, [example]] of Object.entries(MANUAL)) {
    const words = example.split(/ [<>] /)[0].match(/'[^']*'|"[^"]*"|\S+/g)!;
    const program = await buildProgram(words[0]);
    let reached;
    for (const command of below(program))
      if (command.commands.length === 0) command.action(() => void (reached = pathOf(command)));
    await program.parseAsync(
      words.map((word) => word.replace(/^(['"])(.*)\1$/, '$2')),
      { from: 'user' },
    );
    expect(reached).toBe(path);
  }
});

test('every field of the schemas has its meaning', () => {
  expect(
    ['agent.md', 'operator.md'].flatMap((page) => read('docs/reference', page).match(/.*\| {2}\|$/gm) ?? []),
  ).toEqual([]);
});

test('every limit has its row', () => {
  const rows = read('scripts/reference/limits.js');
  // An erasure is recorded in parts of that size, and nothing is refused for it.
  expect(Object.keys(LIMITS).filter((name) => !rows.includes(`L.${name}}`))).toEqual(['erasedPieces']);
});

test('every environment variable that the code reads has its row', () => {
  const files = ['apps/cli', 'apps/server', 'libs', 'sdks/typescript/src'].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)),
  );
  const names = files
    .filter((file) => /(?<!\.spec)\.ts$/.test(file))
    .flatMap((file) => read(file).match(/(?<=\benv\.)[A-Z_]+\b/g) ?? []);
  const page = read('docs/reference/operator.md');
  expect(names).toContain('REVLINE_KEY');
  expect(names.filter((name) => !page.includes(`| \`${name}\` |`))).toEqual([]);
});
