import { once } from 'node:events';
import { type Command, Option } from 'commander';
import { allItems } from '#libs/api/client';
import type { RecalledRun, RecalledWrite } from '#libs/api/routes/audit/recall';
import { LIMITS } from '#libs/configuration/limits';
import { recallWords } from '#libs/wording/recall';
import { shortId, shortTime } from '#libs/wording/words';
import { type AsOf, asOfOption, pastTime, positiveInteger, untilTime } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { dim, yellow } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';
import { hasReader, warn } from '../../base/output/terminal.js';
import { shortened } from '../tools/call-lines.js';

const ISSUES = ['any', 'none', 'critical', 'medium', 'low'] as const;
const SHOWN = 50;

interface Options extends AsOf {
  since?: string;
  until?: string;
  tool?: string;
  issues?: (typeof ISSUES)[number];
  limit?: number;
  csv?: boolean;
}

export function addRecall(program: Command): void {
  agentCommand(program, 'recall', "List a revision's production runs, with their users and their writes")
    .argument('<revision>', 'its number', positiveInteger)
    .option('--since <when>', 'started at or after a time, a date, or a span ago such as 2h', pastTime)
    .option('--until <when>', 'started at or before that', untilTime)
    .option('--tool <name>', 'only runs that called this tool for real')
    .addOption(new Option('--issues [severity]', 'only runs with issues').choices(ISSUES).preset('any'))
    .option(
      '-n, --limit <count>',
      `only the first so many runs (default: ${SHOWN}, or all for a file)`,
      positiveInteger,
    )
    .option('--csv', 'print CSV for a spreadsheet, with a row for each write')
    .addOption(asOfOption())
    .action(connected(recall));
}

async function recall(context: Context, agent: string, revision: number, options: Options): Promise<void> {
  const { client, json, report } = context;
  const { since, until, tool, issues, asOf, csv, limit = json || csv ? Infinity : SHOWN } = options;
  if (json && csv) throw new UsageError('Choose one of --json and --csv.');
  const input = { agent, revision, since, until, tool, issues, asOf, limit: Math.min(limit + 1, LIMITS.pageItems) };
  const first = await client.getRecall(input);
  const { totals } = first;
  const items: RecalledRun[] = [];
  const take = csv ? await csvWriter() : (run: RecalledRun) => items.push(run);
  let taken = 0;
  for await (const run of allItems(async (cursor) => (cursor ? client.getRecall({ ...input, cursor }) : first))) {
    if (taken++ === limit || !hasReader()) break;
    await take(run);
  }
  const summary = recallWords(revision, totals, options);
  if (csv) warn(summary);
  else report({ totals, items }, [summary, ...(items.length > 0 ? ['', ...runLines(items)] : [])]);
  if (taken > limit) warn(`These are the first ${limit}. --limit shows more, and --csv has them all.`);
}

type Row = { run: RecalledRun; write?: RecalledWrite };

/** A row for each write, and one for a run without any. */
function rowsOf(run: RecalledRun): Row[] {
  return run.writes.length > 0 ? run.writes.map((write) => ({ run, write })) : [{ run }];
}

const issuesOf = ({ issues }: RecalledRun): string | null => issues && (issues.join(' ') || 'none');

function runLines(runs: RecalledRun[]): string[] {
  const marks = (run: RecalledRun): string =>
    (['stale', 'unread', 'erased'] as const).map((mark) => (run[mark] ? ` ${yellow(mark)}` : '')).join('');
  return table(
    runs.flatMap(rowsOf),
    {
      run: ({ run }) => shortId(run.run),
      started: ({ run }) => shortTime(run.startedAt),
      user: ({ run }) => run.user,
      status: ({ run }) => run.status + marks(run),
      issues: ({ run }) => issuesOf(run),
      write: ({ write }) =>
        write &&
        `${write.tool ?? '(erased)'}: ${write.status}${write.source === 'transcript' ? dim(' (transcript only)') : ''}`,
      arguments: ({ write }) =>
        write && (write.arguments === null ? '(erased)' : shortened(JSON.stringify(write.arguments))),
    },
    '',
  );
}

/** A revision may have had more runs than fit in memory, so rows are printed as they come. */
async function csvWriter(): Promise<(run: RecalledRun) => Promise<void>> {
  const { csvHeader, csvRow, jsonCell } = await import('../../base/output/csv.js');
  const columns: Record<string, (row: Row) => string | boolean | null | undefined> = {
    run: ({ run }) => run.run,
    user: ({ run }) => run.user,
    conversation: ({ run }) => run.conversation,
    case: ({ run }) => run.case,
    issues: ({ run }) => issuesOf(run),
    tool: ({ write }) => write?.tool,
    arguments: ({ write }) => write && (write.arguments === null ? null : jsonCell(write.arguments)),
    status: ({ write }) => write?.status,
    source: ({ write }) => write?.source,
    effect: ({ write }) => write?.effect,
    startedAt: ({ run }) => run.startedAt,
    runStatus: ({ run }) => run.status,
    mode: ({ run }) => run.mode,
    stale: ({ run }) => run.stale,
    unread: ({ run }) => run.unread,
    erased: ({ run }) => run.erased,
  };
  process.stdout.write(csvHeader(Object.keys(columns)));
  return async (run) => {
    for (const row of rowsOf(run)) process.stdout.write(csvRow(Object.values(columns).map((cell) => cell(row))));
    if (process.stdout.writableNeedDrain && hasReader()) await once(process.stdout, 'drain').catch(() => undefined);
  };
}
