import type { Command } from 'commander';
import type { Client } from '#libs/api/client';
import type { TrialSummary } from '#libs/api/routes/trials';
import { LIMITS } from '#libs/configuration/limits';
import { verdictText } from '#libs/wording/trials';
import { isShortId, shortId } from '#libs/wording/words';
import { positiveInteger, validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { Failure } from '../../base/errors.js';
import { latest, requireKnownAgent } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { byAndWhen } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';
import { deliver, painted, type ReportFiles, withReportOptions } from './report.js';

export function addTrials(program: Command): void {
  const group = program.command('trials').description('List, show and cancel trials');
  clientCommand(group, 'list', 'List the latest trials', true)
    .argument('[agent]', "only this agent's", validName)
    .option('--limit <n>', 'how many', positiveInteger, 20)
    .action(connected(list));
  withReportOptions(clientCommand(group, 'show', "Show a trial's report; exit 1 unless it has passed"))
    .argument('<trial>', 'its id, or the last 8 characters of it')
    .action(connected(show));
  clientCommand(group, 'cancel', 'Interrupt the runs of a trial, and conclude it with what it has found')
    .argument('<trial>', 'its id, or the last 8 characters of it')
    .action(connected(cancel));
}

async function list(
  { client, report }: Context,
  agent: string | undefined,
  { limit }: { limit: number },
): Promise<void> {
  const named = await namingOf(client);
  await requireKnownAgent(client, agent);
  const { items, warnIfCut } = await latest((page) => client.listTrials({ agent, order: 'desc', ...page }), limit);
  const columns: Record<string, (trial: TrialSummary) => string | number | undefined> = {
    trial: ({ id }) => id,
    agent: (trial) => trial.agent,
    revision: ({ candidate, base }) => `${candidate.revision} against ${base.revision}`,
    verdict: ({ verdict }) => painted(verdict ?? 'running'),
    examples: ({ size }) => size,
    started: ({ startedBy, startedAt }) => byAndWhen(named(startedBy), startedAt),
    'executed by': ({ executedBy }) => executedBy.map(named).join(', ') || undefined,
  };
  report(items, table(items, columns, 'There are no trials. `revline try AGENT` starts one.'));
  warnIfCut();
}

/** The console calls a trial by the end of its id. */
async function wholeId(client: Client, given: string): Promise<string> {
  if (!isShortId(given)) return given;
  const { items } = await client.listTrials({ order: 'desc', limit: LIMITS.pageItems });
  const [found, other] = items.filter(({ id }) => shortId(id) === given.toLowerCase());
  if (found && !other) return found.id;
  throw new Failure(
    `${other ? 'More than one' : 'No'} recent trial has an id that ends in ${given}.`,
    'Give the whole id.',
  );
}

async function show(context: Context, given: string, files: ReportFiles): Promise<void> {
  const trial = await wholeId(context.client, given);
  await deliver(context, await context.client.getTrialReport({ trial }), files);
}

async function cancel({ client, report }: Context, trial: string): Promise<void> {
  const ended = await client.cancelTrial({ trial: await wholeId(client, trial) });
  report(ended, `Trial ${ended.id} has concluded as ${painted(ended.verdict!)}: ${verdictText(ended)}`);
}
