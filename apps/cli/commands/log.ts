import { type Command, InvalidArgumentError } from 'commander';
import { allItems, type Client } from '#libs/api/client';
import type { LoggedEvent } from '#libs/api/routes/events';
import { LIMITS } from '#libs/configuration/limits';
import { EVENTS, type EventType } from '#libs/domain/events';
import { integerFrom, pastTime, positiveInteger, validName } from '../arguments.js';
import { clientCommand, connected, type Context } from '../client-command.js';
import { collect } from '../lists.js';
import { eventLine } from '../output/event.js';
import { asJson, hasReader, warn } from '../output/terminal.js';

type Filters = NonNullable<Parameters<Client['listEvents']>[0]>;

export function addLog(program: Command): void {
  clientCommand(program, 'log', 'Show the events of the log, oldest first')
    .argument('[agent]', "only this agent's", validName)
    .option('--agent <name>', 'the same as the argument', validName)
    .option('--run <id>', "only this run's")
    .option('--type <type>', 'only this type, such as RevisionActivated', eventType)
    .option('--actor <member>', 'only what this member did')
    .option('--subject <subject>', 'only this subject, such as member/ops-1')
    .option('--since <when>', 'at or after a time, a date, or a span ago such as 2h', pastTime)
    .option('--until <when>', 'at or before that', pastTime)
    .option('--after <position>', 'only later positions', integerFrom(0))
    .option('--before <position>', 'only earlier positions', integerFrom(0))
    .option('-n, --limit <count>', 'only the latest so many', positiveInteger)
    .action(connected(log));
}

function eventType(text: string): EventType {
  const types = Object.keys(EVENTS) as EventType[];
  const type = types.find((known) => known.toLowerCase() === text.toLowerCase());
  if (type === undefined) throw new InvalidArgumentError(`The types are ${types.sort().join(', ')}.`);
  return type;
}

/** A log can be larger than memory, so it is printed as it comes, under --json too. */
async function log({ client, json, say, report }: Context, named: string | undefined, options: Filters): Promise<void> {
  const { agent = named, run, type, actor, subject, since, until, after, before, limit } = options;
  let printed = 0;
  for await (const event of await events(
    client,
    { agent, run, type, actor, subject, since, until, after, before },
    limit,
  )) {
    if (!hasReader()) return;
    if (json) process.stdout.write(`${printed === 0 ? '[' : ','}\n${asJson(event)}`);
    else say(eventLine(event));
    printed += 1;
  }
  if (printed === 0) return json ? report([], []) : warn('No events match.');
  if (json) process.stdout.write('\n]\n');
}

async function events(
  client: Client,
  filters: Filters,
  latest: number | undefined,
): Promise<Iterable<LoggedEvent> | AsyncIterable<LoggedEvent>> {
  if (latest === undefined)
    return allItems((cursor) => client.listEvents({ ...filters, cursor, limit: LIMITS.pageItems }));
  return (await collect((page) => client.listEvents({ ...filters, order: 'desc', ...page }), latest)).reverse();
}
