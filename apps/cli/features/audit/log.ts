import { once } from 'node:events';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { allItems, type Client } from '#libs/api/client';
import type { FollowFilter } from '#libs/api/follow';
import type { LoggedEvent } from '#libs/api/routes/audit/events';
import { LIMITS } from '#libs/configuration/limits';
import { EVENTS } from '#libs/domain/events';
import type { EventType } from '#libs/domain/kernel/event';
import { integerFrom, oneAgent, pastTime, positiveInteger, untilTime, validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { collect, requireKnownAgent } from '../../base/lists.js';
import { asJson, hasReader, print, warn } from '../../base/output/terminal.js';
import { type Naming, namingOf } from '../../base/people.js';
import { stopSignal } from '../../base/stop-signal.js';
import { eventLine } from './event-line.js';

type Filters = NonNullable<Parameters<Client['listEvents']>[0]>;

interface Options extends Filters {
  follow?: boolean;
  jsonl?: boolean;
  csv?: boolean;
}

interface Layout {
  write(event: LoggedEvent, index: number, naming: Naming): unknown;
  end?(count: number): unknown;
}

export function addLog(program: Command): void {
  clientCommand(program, 'log', 'Show the events of the log, oldest first')
    .argument('[agent]', "only this agent's", validName)
    .option('--agent <name>', 'the same as the argument', validName)
    .option('--run <id>', "only this run's")
    .option('--type <type>', 'only this type, such as RevisionActivated; give it again for more', addType)
    .option('--actor <member>', 'only what this member did')
    .option('--subject <subject>', 'only this subject, such as member/ops-1')
    .option('--since <when>', 'at or after a time, a date, or a span ago such as 2h', pastTime)
    .option('--until <when>', 'at or before that', untilTime)
    .option('--after <position>', 'only later positions', integerFrom(0))
    .option('--before <position>', 'only earlier positions', integerFrom(0))
    .option('-n, --limit <count>', 'only the latest so many', positiveInteger)
    .addOption(new Option('-f, --follow', 'go on with new events, until Ctrl-C').conflicts(['until', 'before']))
    .option('--no-content', 'leave out all that people, models and other systems wrote')
    .option('--jsonl', 'print a line of JSON for each event, for jq')
    .option('--csv', 'print CSV for a spreadsheet, in which no cell becomes a formula')
    .action(connected(log));
}

function addType(text: string, earlier: EventType[] = []): EventType[] {
  const types = Object.keys(EVENTS) as EventType[];
  const type = types.find((known) => known.toLowerCase() === text.toLowerCase());
  if (type === undefined) throw new InvalidArgumentError(`The types are ${types.sort().join(', ')}.`);
  return [...earlier, type];
}

async function layoutOf({ json }: Context, { jsonl, csv, follow }: Options): Promise<Layout> {
  if ([json, jsonl, csv].filter(Boolean).length > 1) throw new UsageError('Choose one of --json, --jsonl and --csv.');
  if (csv) {
    const { CSV_HEADER, csvRow } = await import('./event-csv.js');
    process.stdout.write(CSV_HEADER);
    return { write: (event, _, naming) => process.stdout.write(csvRow(event, naming)) };
  }
  // A list that never ends could not be parsed.
  if (jsonl || (json && follow)) return { write: (event) => process.stdout.write(`${asJson(event)}\n`) };
  if (!json)
    return {
      write: (event, _, naming) => print(eventLine(event, naming)),
      end: (count) => count > 0 || warn('No events match.'),
    };
  return {
    write: (event, index) => process.stdout.write(`${index === 0 ? '[' : ','}\n${asJson(event)}`),
    end: (count) => process.stdout.write(count === 0 ? '[]\n' : '\n]\n'),
  };
}

/** A log can be larger than memory, so it is printed as it comes, and no faster than it is read. */
async function log(context: Context, named: string | undefined, options: Options): Promise<void> {
  const agent = oneAgent(named, options.agent);
  const { run, type, actor, subject, since, until, after, before, limit, follow } = options;
  const filters = { agent, run, type, actor, subject, since, after, content: options.content ? undefined : false };
  const layout = await layoutOf(context, options);
  let isLive = false;
  const chosen = follow
    ? followed(context.client, filters, limit, () => (isLive = true))
    : listed(context.client, { ...filters, until, before }, limit);
  let printed = 0;
  let naming = await namingOf(context.client);
  for await (const event of chosen) {
    if (!hasReader()) return;
    if (isLive && event.entry.signedIn) naming = await namingOf(context.client);
    layout.write(event, printed++, naming);
    // A reader that leaves ends the wait with an error, which `hasReader` has heard too.
    if (process.stdout.writableNeedDrain && hasReader()) await once(process.stdout, 'drain').catch(() => undefined);
  }
  if (printed === 0) await requireKnownAgent(context.client, filters.agent);
  layout.end?.(printed);
}

async function* listed(
  client: Client,
  filters: Filters,
  latest: number | undefined,
): AsyncGenerator<LoggedEvent, void> {
  if (latest === undefined)
    yield* allItems((cursor) => client.listEvents({ ...filters, cursor, limit: LIMITS.pageItems }));
  else yield* (await collect((page) => client.listEvents({ ...filters, order: 'desc', ...page }), latest)).reverse();
}

async function* followed(
  client: Client,
  filters: FollowFilter,
  latest: number | undefined,
  onLive: () => void,
): AsyncGenerator<LoggedEvent, void> {
  let { after } = filters;
  // The list comes first, so that a server that is not there is an error, and not something to wait for.
  for await (const event of listed(client, filters, latest)) {
    after = event.entry.position;
    yield event;
  }
  onLive();
  const stop = new AbortController();
  void stopSignal().then(() => stop.abort());
  let wasConnected = true;
  const onConnection = (connected: boolean): void => {
    if (connected !== wasConnected) warn(connected ? 'Connected again.' : 'The connection is lost. Trying again.');
    wasConnected = connected;
  };
  const { followEvents } = await import('#libs/api/follow');
  yield* followEvents(client, { ...filters, after }, { signal: stop.signal, onConnection });
}
