import { type Command, Option } from 'commander';
import type { Client } from '#libs/api/client';
import type { RevisionFigures } from '#libs/api/routes/evaluations';
import { Mode } from '#libs/domain/agents/settings';
import {
  costText,
  meanCostText,
  meanCreditsText,
  meanTimeText,
  meanTokensText,
  measurementRows,
  shortNumber,
} from '#libs/wording/measurements';
import {
  type AsOf,
  asOfOption,
  endedSinceOption,
  endedUntilOption,
  positiveInteger,
  validName,
} from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { dim } from '../../base/output/style.js';
import { details, table } from '../../base/output/table.js';
import { issuesText, rateText, sparkline } from './rates.js';

interface Window extends AsOf {
  since?: string;
  until?: string;
  mode?: Mode;
}

type Row = RevisionFigures & { mode?: Mode; trend?: string | null };

const SPARKLINE_LENGTH = 12;
/** Each is a request of its own. */
const MOST_TRENDS = 100;
const FEW_TRENDS = dim(`Only the last ${MOST_TRENDS} trends are drawn. \`revline evals AGENT REVISION\` draws any.`);
const LEGEND = dim('In brackets: the 95% interval. A trend is the issue rate over time, on a scale of 0% to 100%.');

/** Columns that many agents have nothing for. */
const WHERE_KNOWN: Record<string, (figures: RevisionFigures) => string | null> = {
  'mean tokens': meanTokensText,
  'mean cost': meanCostText,
  'mean credits': meanCreditsText,
  'mean scores': ({ scores }) => scores.map(({ name, mean }) => `${name} ${shortNumber(mean)}`).join(', ') || null,
};

const keyOf = ({ agent, revision }: RevisionFigures): string => `${agent} ${revision}`;

export function addEvals(program: Command): void {
  clientCommand(program, 'evals', 'Show failure and issue rates with their trends, and time, tokens, cost and scores')
    .argument('[agent]', "each of this agent's revisions (default: each agent's active one)", validName)
    .argument('[revision]', 'this revision, by severity and criterion', positiveInteger)
    .addOption(endedSinceOption())
    .addOption(endedUntilOption())
    .addOption(new Option('--mode <mode>', 'only runs that started in this mode').choices(Mode.options))
    .addOption(asOfOption())
    .action(connected(evals));
}

async function evals(
  context: Context,
  agent: string | undefined,
  revision: number | undefined,
  options: Window,
): Promise<void> {
  const { client, json, report } = context;
  const window = { since: options.since, until: options.until, mode: options.mode, asOf: options.asOf };
  if (agent !== undefined && revision !== undefined) return showRevision(context, agent, revision, window);

  const list = (mode: Mode | undefined): Promise<RevisionFigures[]> =>
    collect((page) =>
      agent === undefined
        ? client.listActiveEvaluations({ ...window, mode, ...page })
        : client.listEvaluations({ agent, ...window, mode, ...page }),
    );
  const items = await list(window.mode);
  if (json) return report(items, []);

  // A row for each mode that has runs, since rates that stand side by side get compared.
  const inModes = new Map<string, Row[]>(items.map((figures) => [keyOf(figures), []]));
  for (const mode of window.mode ? [window.mode] : Mode.options) {
    for (const figures of window.mode ? items : await list(mode))
      if (figures.runs > 0) inModes.get(keyOf(figures))?.push({ ...figures, mode });
  }
  const rows = items.flatMap((figures): Row[] => {
    const own = inModes.get(keyOf(figures))!;
    return own.length > 0 ? own : [figures];
  });
  const judged = rows.filter(({ evaluated }) => evaluated > 0);
  for (const row of judged.slice(-MOST_TRENDS)) row.trend = await trendOf(client, row, { ...window, mode: row.mode });
  const columns = {
    ...(agent === undefined && { agent: (row: Row) => row.agent }),
    revision: (row: Row) => row.revision,
    mode: (row: Row) => row.mode,
    failed: failuresText,
    'with issues': issuesText,
    trend: (row: Row) => row.trend,
    'mean time': meanTimeText,
    ...Object.fromEntries(Object.entries(WHERE_KNOWN).filter(([, text]) => rows.some(text))),
  };
  report(items, [
    ...table<Row>(rows, columns, 'No agents.'),
    ...(rows.some(({ mode }) => mode) ? [LEGEND] : []),
    ...(judged.length > MOST_TRENDS ? [FEW_TRENDS] : []),
  ]);
}

async function showRevision(
  { client, report }: Context,
  agent: string,
  revision: number,
  window: Window,
): Promise<void> {
  const figures = await client.getEvaluations({ agent, revision, ...window });
  const { critical, medium, low } = figures.bySeverity;
  report(figures, [
    ...details({
      Revision: `${revision} of ${agent}`,
      Runs: `${figures.runs}, of which ${figures.evaluated} evaluated${figures.notPicked > 0 ? ` and ${figures.notPicked} not picked` : ''}`,
      Failed: failuresText(figures),
      'With issues': issuesText(figures),
      '  critical': issuesText(critical),
      '  medium': issuesText(medium),
      '  low': issuesText(low),
      Trend: await trendOf(client, figures, window),
      ...Object.fromEntries(measurementRows(figures).map(([label, text]) => [label, text])),
      'Total cost': figures.usage.runs > 0 ? costText(figures.usage.cost) : null,
    }),
    '',
    ...table(
      figures.criteria,
      { id: ({ id }) => id, severity: ({ severity }) => severity, missed: issuesText, criterion: ({ text }) => text },
      'It has no criteria.',
    ),
    ...(figures.runs > 0 ? [LEGEND] : []),
  ]);
}

async function trendOf(
  client: Client,
  { agent, revision, evaluated }: RevisionFigures,
  window: Window,
): Promise<string | null> {
  if (evaluated === 0) return null;
  return sparkline(await client.getEvaluationSeries({ agent, revision, buckets: SPARKLINE_LENGTH, ...window }));
}

function failuresText({ failed, runs, failureInterval }: RevisionFigures): string | null {
  return rateText(failed, runs, failureInterval);
}
