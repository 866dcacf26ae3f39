import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Case } from '#libs/api/routes/scheduling/queues';
import { CaseStatus } from '#libs/domain/queues/events';
import { shortTime } from '#libs/wording/words';
import { type AsOf, asOfOption, positiveInteger, validName } from '../../base/arguments.js';
import { agentCommand, clientCommand, connected, type Context } from '../../base/client-command.js';
import { latest } from '../../base/lists.js';
import { section, valueLines } from '../../base/output/sections.js';
import { details, table } from '../../base/output/table.js';
import { byAndWhen } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';
import { yesOption } from '../../base/prompt.js';
import { addInputOptions, type InputOptions, requestedInput } from '../runs/run-input.js';
import { labelDetails } from '../runs/run-labels.js';
import { reopenCase, reopenHandled } from './reopening.js';

function signedInteger(text: string): number {
  if (/^[+-]?\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError('Expected a whole number.');
}

export function addCases(program: Command): void {
  const cases = program.command('cases').description("List, add and reopen a queue's cases");
  const ofQueue = (name: string, description: string): Command =>
    clientCommand(cases, name, description, name === 'list').argument('<queue>', "the queue's name", validName);

  ofQueue('list', 'List the latest cases, oldest first (the default)')
    .addOption(new Option('--status <status>', 'only those with this status').choices(CaseStatus.options))
    .option('-n, --limit <count>', 'how many', positiveInteger, 50)
    .addOption(asOfOption())
    .action(connected(list));
  addInputOptions(ofQueue('add', 'Add a case'))
    .option('--priority <n>', 'highest first (default: 0)', signedInteger)
    .action(connected(add));
  ofQueue('show', 'Show a case').argument('<case>', 'its id').action(connected(show));
  ofQueue('reopen', 'Make a case pending again')
    .argument('<case>', 'its id')
    .addOption(yesOption())
    .action(connected(reopenCase));
  agentCommand(cases, 'reopen-revision', 'Reopen every case that an inactive revision left completed, failed or held')
    .argument('<revision>', 'its number', positiveInteger)
    .addOption(yesOption())
    .action(connected(reopenHandled));
}

function statusOf({ status, heldFor, postponedUntil }: Case): string {
  if (postponedUntil) return `postponed until ${shortTime(postponedUntil)}`;
  return heldFor ? `held (${heldFor})` : status;
}

function handlerOf({ agent, revision }: Case): string | null {
  return revision === null ? agent : `${agent}, revision ${revision}`;
}

async function list(
  { client, report }: Context,
  queue: string,
  { status, limit, asOf }: AsOf & { status?: CaseStatus; limit: number },
): Promise<void> {
  const { items: cases, warnIfCut } = await latest(
    (page) => client.listCases({ queue, status, asOf, order: 'desc', ...page }),
    limit,
  );
  const lines = table(
    cases,
    {
      case: ({ id }) => id,
      status: statusOf,
      priority: ({ priority }) => priority,
      added: ({ addedAt }) => shortTime(addedAt),
      'last run by': handlerOf,
    },
    'No cases.',
  );
  report(cases, lines);
  warnIfCut();
}

async function add(
  { client, report }: Context,
  queue: string,
  options: InputOptions & { priority?: number },
): Promise<void> {
  const added = await client.addCase({ queue, ...(await requestedInput(options)), priority: options.priority });
  report(added, `Added case ${added.id} to ${queue}.`);
}

async function show({ client, report }: Context, queue: string, id: string): Promise<void> {
  const named = await namingOf(client);
  const found = await client.getCase({ queue, case: id });
  report(found, [
    ...details({
      Case: found.id,
      Status: statusOf(found),
      Priority: found.priority,
      ...labelDetails(found),
      Added: byAndWhen(named(found.addedBy), found.addedAt),
      'Last run': found.run && `${found.run} (${handlerOf(found)})`,
    }),
    ...section('Input', valueLines(found.input)),
  ]);
}
