import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import type { TrialReport, TriedExample } from '#libs/api/routes/trials';
import { measurementRows } from '#libs/wording/measurements';
import {
  actionChanges,
  actionsNote,
  criteriaText,
  exampleText,
  notableExamples,
  someNames,
  verdictText,
} from '#libs/wording/trials';
import { shortId } from '#libs/wording/words';
import type { Context } from '../../base/client-command.js';
import { Failure, systemReason } from '../../base/errors.js';
import { indented, section } from '../../base/output/sections.js';
import { bold, dim, green, red, yellow } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';
import { warn } from '../../base/output/terminal.js';
import { next } from '../../base/output/words.js';
import { junitOf } from './junit.js';
import { markdownOf } from './markdown.js';

export interface ReportFiles {
  junit?: string;
  markdown?: string;
}

const EXAMPLES_SHOWN = 50;
const STYLES: Record<string, typeof red> = { passed: green, fixed: green, failed: red, broken: red, unchanged: dim };

export const painted = (word: string): string => (STYLES[word] ?? yellow)(word);

export function withReportOptions(command: Command): Command {
  return command
    .option('--junit <file>', 'write the report as JUnit XML')
    .option('--markdown <file>', 'write the report as Markdown, for a pull request');
}

/** Prints a report, writes its files, and sets the exit code. `base` is what to call that side. */
export async function deliver(
  { report }: Context,
  found: TrialReport,
  { junit, markdown }: ReportFiles,
  base = `revision ${found.base.revision}`,
): Promise<void> {
  if (found.verdict !== 'passed') process.exitCode = 1;
  report({ ...found, verdict: found.verdict ?? 'incomplete' }, reportLines(found, base));
  if (!found.verdict) warn(next(`trials show ${found.id}`, `trials cancel ${found.id}`));
  if (junit !== undefined) await write(junit, junitOf(found));
  if (markdown !== undefined) await write(markdown, markdownOf(found, base));
}

async function write(path: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  } catch (error) {
    throw new Failure(`Cannot write ${path}: ${systemReason(error)}.`);
  }
}

function reportLines(found: TrialReport, base: string): string[] {
  const { agent, candidate, actions, removedCriteria, measurements } = found;
  const changes = actionChanges(actions, base).flatMap(({ text, effect, examples }) => [
    `${effect === 'read' ? text : yellow(text)}${effect ? dim(` (${effect})`) : ''}`,
    dim(`  ${someNames(examples)}`),
  ]);
  const measured = measurementRows(measurements.base, measurements.candidate);
  type Row = (typeof measured)[number];
  const sides = {
    measure: (row: Row) => row[0],
    base: (row: Row) => row[1],
    candidate: (row: Row) => row[2],
  };
  return [
    bold(`What revision ${candidate.revision} of ${agent} would do`),
    ...indented([...changes, ...[actionsNote(found) ?? []].flat()]),
    ...section('Examples', exampleLines(notableExamples(found))),
    ...section(
      'Criteria that it removes',
      removedCriteria.map((criterion) => criteriaText([criterion])),
    ),
    ...section('Side by side', measured.length > 0 ? table(measured, sides, '') : []),
    '',
    `${painted(found.verdict ?? 'incomplete')}: ${verdictText(found)}`,
  ];
}

function exampleLines(examples: TriedExample[]): string[] {
  if (examples.length === 0) return [];
  const columns = {
    result: ({ result }: TriedExample) => painted(result),
    example: ({ name }: TriedExample) => name,
    run: ({ rounds }: TriedExample) => rounds[0]?.candidate && shortId(rounds[0].candidate),
    why: (example: TriedExample) => exampleText(example),
  };
  const more = examples.length - EXAMPLES_SHOWN;
  return [
    ...table(examples.slice(0, EXAMPLES_SHOWN), columns, ''),
    ...(more > 0 ? [`And ${more} more, which --json lists.`] : []),
  ];
}
