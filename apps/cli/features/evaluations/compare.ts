import { type Command, Option } from 'commander';
import type { RevisionComparison } from '#libs/api/routes/evaluations';
import { Mode } from '#libs/domain/agents/settings';
import type { ComparisonVerdict } from '#libs/statistics/comparison';
import { measurementRows } from '#libs/wording/measurements';
import { type AsOf, asOfOption, endedSinceOption, endedUntilOption, positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { green, red } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';
import { rateText, RUNS_IN } from './rates.js';

type Row = (string | null)[];
type Side = RevisionComparison['measures'][number]['baseline'];

export function addCompare(program: Command): void {
  agentCommand(
    program,
    'compare',
    'Compare two revisions on their common criteria, and exit 1 if the candidate is worse',
  )
    .argument('[base]', 'default: the revision that the active one replaced', positiveInteger)
    .argument('[candidate]', 'default: the active revision', positiveInteger)
    .addOption(endedSinceOption())
    .addOption(endedUntilOption())
    .addOption(
      new Option('--mode <mode>', 'which runs (default: live, unless the dry runs say more)').choices(Mode.options),
    )
    .addOption(asOfOption())
    .action(connected(compare));
}

function painted(verdict: ComparisonVerdict): string {
  return verdict === 'worse' ? red(verdict) : verdict === 'better' ? green(verdict) : verdict;
}

async function compare(
  { client, report }: Context,
  agent: string,
  base: number | undefined,
  candidate: number | undefined,
  { since, until, mode, asOf }: AsOf & { since?: string; until?: string; mode?: Mode },
): Promise<void> {
  const comparison = await client.compareRevisions({ agent, base, candidate, since, until, mode, asOf });
  const { verdict, measures, commonCriteria, measurements } = comparison;
  const side = ({ hits, trials, interval }: Side): string | null => rateText(hits, trials, interval);
  const rows: Row[] = [
    ...measures
      .filter((row) => row.baseline.trials + row.candidate.trials > 0)
      .map((row) => [row.measure, side(row.baseline), side(row.candidate), painted(row.verdict)]),
    ...measurementRows(measurements.base, measurements.candidate).map(([label, ...sides]) => [
      label.replace(/^./, (initial) => initial.toLowerCase()),
      ...sides,
      '',
    ]),
  ];
  const headings = ['measure', `base ${comparison.base}`, `candidate ${comparison.candidate}`, 'verdict'];
  const columns = Object.fromEntries(headings.map((heading, at) => [heading, (row: Row) => row[at]]));
  report(comparison, [
    ...table(rows, columns, `Neither has ${RUNS_IN[comparison.mode]}.`),
    '',
    `Revision ${comparison.candidate} against ${comparison.base}: ${painted(verdict)}, over ${RUNS_IN[comparison.mode]}. Criteria in common: ${commonCriteria.length}.`,
  ]);
  if (verdict === 'worse') process.exitCode = 1;
}
