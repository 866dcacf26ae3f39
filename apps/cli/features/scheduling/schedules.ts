import { type Command, Option } from 'commander';
import type { InputOf } from '#libs/api/route';
import type { Routes } from '#libs/api/routes';
import type { Schedule } from '#libs/api/routes/scheduling/schedules';
import { shortTime } from '#libs/wording/words';
import { type AsOf, asOfOption, integerFrom, positiveInteger } from '../../base/arguments.js';
import { agentCommand, clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { addInputOptions, type InputOptions, requestedInput } from '../runs/run-input.js';

interface Options extends InputOptions {
  cron?: string;
  zone?: string;
  overlap?: Schedule['overlap'];
  catchUp?: number;
}

const CRON_HELP = 'in quotes: five fields, or six that begin with seconds';

function zoneOption(): Option {
  return new Option('--zone <name>', 'an IANA time zone, such as Europe/Berlin (default: UTC)');
}

function addSettable(command: Command): Command {
  const overlap = new Option('--overlap <what>', 'a tick while the last run is open (default: skip)');
  return addInputOptions(command)
    .addOption(zoneOption())
    .addOption(overlap.choices(['skip', 'allow']))
    .option('--catch-up <seconds>', 'how late a missed tick still fires (default: 3600)', positiveInteger);
}

export function addSchedules(program: Command): void {
  const schedules = program.command('schedules').description("List, add and change an agent's schedules");
  const ofOne = (name: string, description: string): Command =>
    agentCommand(schedules, name, description).argument('<schedule>', 'its id');

  agentCommand(schedules, 'list', 'List them, with their next ticks (the default)')
    .addOption(asOfOption())
    .action(connected(list));
  addSettable(
    agentCommand(schedules, 'add', 'Run the active revision on a cron line').argument('<cron>', CRON_HELP),
  ).action(connected(add));
  addSettable(ofOne('change', 'Change one').option('--cron <line>', CRON_HELP)).action(connected(change));
  ofOne('enable', 'Switch one on').action(connected(switchBy('enableSchedule')));
  ofOne('disable', 'Switch one off').action(connected(switchBy('disableSchedule')));
  ofOne('remove', 'Remove one').action(connected(remove));
  clientCommand(schedules, 'preview', 'Say when a cron line would fire')
    .argument('<cron>', CRON_HELP)
    .addOption(zoneOption())
    .option('-n, --count <count>', 'how many ticks', integerFrom(1, 1000), 5)
    .action(connected(preview));
}

function nextOf({ enabled, nextTick }: Schedule): string {
  return nextTick ? shortTime(nextTick) : enabled ? 'never' : 'off';
}

function reportSchedule({ report }: Context, schedule: Schedule): void {
  report(
    schedule,
    `Schedule ${schedule.id}: ${schedule.cron} in ${schedule.timeZone}. Next tick: ${nextOf(schedule)}.`,
  );
}

async function settable(options: Options): Promise<Omit<InputOf<Routes['createSchedule']>, 'agent' | 'cron'>> {
  const { zone: timeZone, overlap, catchUp: catchUpSeconds } = options;
  return { timeZone, overlap, catchUpSeconds, ...(await requestedInput(options)) };
}

async function list({ client, report }: Context, agent: string, { asOf }: AsOf): Promise<void> {
  const schedules = await collect((page) => client.listSchedules({ agent, asOf, ...page }));
  const lines = table(
    schedules,
    {
      schedule: ({ id }) => id,
      cron: ({ cron }) => cron,
      zone: ({ timeZone }) => timeZone,
      overlap: ({ overlap }) => overlap,
      next: nextOf,
    },
    `${agent} has no schedules.`,
  );
  report(schedules, lines);
}

async function add(context: Context, agent: string, cron: string, options: Options): Promise<void> {
  reportSchedule(context, await context.client.createSchedule({ ...(await settable(options)), agent, cron }));
}

async function change(context: Context, agent: string, schedule: string, options: Options): Promise<void> {
  const { client } = context;
  const wanted = { ...(await settable(options)), cron: options.cron };
  const { version } = await client.getSchedule({ agent, schedule });
  reportSchedule(context, await client.changeSchedule({ ...wanted, agent, schedule, ifMatch: String(version) }));
}

function switchBy(route: 'enableSchedule' | 'disableSchedule') {
  return async (context: Context, agent: string, schedule: string): Promise<void> =>
    reportSchedule(context, await context.client[route]({ agent, schedule }));
}

async function remove({ client, report }: Context, agent: string, schedule: string): Promise<void> {
  report(await client.removeSchedule({ agent, schedule }), `Removed schedule ${schedule}.`);
}

async function preview({ client, report }: Context, cron: string, options: Options & { count: number }): Promise<void> {
  const { items } = await client.previewSchedule({ cron, timeZone: options.zone, count: options.count });
  report(items, items.map(shortTime));
}
