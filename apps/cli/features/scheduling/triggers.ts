import { type Command, Option } from 'commander';
import type { Trigger } from '#libs/api/routes/scheduling/triggers';
import { LIMITS } from '#libs/configuration/limits';
import { SCHEMES } from '#libs/configuration/webhook-schemes';
import { type AsOf, asOfOption, integerFrom, validName } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { collect } from '../../base/lists.js';
import { readBytes } from '../../base/local-files.js';
import { green, yellow } from '../../base/output/style.js';
import { details, table } from '../../base/output/table.js';
import { type Naming, namingOf } from '../../base/people.js';
import { addLabelOptions, labelDetails, type LabelOptions, requestedLabels } from '../runs/run-labels.js';

interface Options extends LabelOptions {
  queue?: string;
  inDryRun?: boolean;
  webhook?: boolean;
  scheme?: Trigger['scheme'];
  secret?: string;
  grace?: number;
}

function secretOption(): Option {
  return new Option(
    '--secret <text>',
    `the sender's own secret. "-" reads it from standard input, which keeps it out of the shell's history`,
  );
}

async function readSecret(given: string | undefined): Promise<string | undefined> {
  if (given !== '-') return given;
  if (process.stdin.isTTY) throw new UsageError('A terminal would show the secret. Pipe it in, or add `< FILE`.');
  return (await readBytes('-', LIMITS.bodyBytes)).toString();
}

function addIntake(command: Command): Command {
  return addLabelOptions(command)
    .option('--queue <name>', 'take the cases of this queue', validName)
    .option('--in-dry-run', 'take them in dry run too, which marks real work as done');
}

export function addTriggers(program: Command): void {
  const triggers = program.command('triggers').description("List, add and change an agent's case trigger and webhooks");
  const ofOne = (name: string, description: string): Command =>
    agentCommand(triggers, name, description).argument('<trigger>', 'its id');

  agentCommand(triggers, 'list', 'List them, with why any is off (the default)')
    .addOption(asOfOption())
    .action(connected(list));
  addIntake(agentCommand(triggers, 'add', 'Run the active revision for each case of a queue, or each delivery'))
    .addOption(new Option('--webhook', 'take signed deliveries').conflicts(['queue', 'inDryRun']))
    .addOption(
      new Option('--scheme <name>', 'how the sender signs (default: standard)')
        .choices(SCHEMES)
        .implies({ webhook: true }),
    )
    .addOption(secretOption().implies({ webhook: true }))
    .action(connected(add));
  addIntake(ofOne('change', "Change a case trigger, or a webhook's labels"))
    .option('--no-in-dry-run', 'take cases only while the agent is live')
    .action(connected(change));
  ofOne('enable', 'Switch one on').action(connected(switchBy('enableTrigger')));
  ofOne('disable', 'Switch one off').action(connected(switchBy('disableTrigger')));
  ofOne('rotate', 'Give a webhook a new secret')
    .addOption(secretOption())
    .option('--grace <seconds>', 'how long the old one is still accepted (default: 0)', integerFrom(0))
    .action(connected(rotate));
  ofOne('remove', 'Remove one').action(connected(remove));
}

function sourceOf({ connection }: Context, { queue, inDryRun, path, url }: Trigger): string {
  if (path) return url ?? `${connection.url.replace(/\/+$/, '')}${path}`;
  return `queue ${queue}, ${inDryRun ? 'in dry run too' : 'while live'}`;
}

function stateOf({ disabled, needsSecret }: Trigger, named: Naming): string {
  if (!disabled) return needsSecret ? yellow("waits for the sender's secret") : green('on');
  if (disabled.reason === 'requested') return yellow(`off, by ${named(disabled.by)}`);
  return yellow(`off, since revision ${disabled.revision} does not consume its queue`);
}

async function reportTrigger(context: Context, trigger: Trigger): Promise<void> {
  const { id, agent, scheme, secret, needsSecret } = trigger;
  // A secret is shown only once, so no further request may come between.
  const named: Naming = secret ? (member) => member : await namingOf(context.client);
  context.report(trigger, [
    ...details({
      Trigger: id,
      From: sourceOf(context, trigger),
      Scheme: scheme,
      State: stateOf(trigger, named),
      ...labelDetails(trigger),
      Secret: secret,
    }),
    ...(secret ? ['The secret is shown only this once.'] : []),
    ...(needsSecret ? [`Give it with: revline triggers rotate ${agent} ${id} --secret - < FILE`] : []),
  ]);
}

async function list(context: Context, agent: string, { asOf }: AsOf): Promise<void> {
  const triggers = await collect((page) => context.client.listTriggers({ agent, asOf, ...page }));
  const named = await namingOf(context.client);
  const lines = table(
    triggers,
    {
      trigger: ({ id }) => id,
      from: (trigger) => sourceOf(context, trigger),
      scheme: ({ scheme }) => scheme,
      state: (trigger) => stateOf(trigger, named),
    },
    `${agent} has no triggers.`,
  );
  context.report(triggers, lines);
}

async function add(context: Context, agent: string, options: Options): Promise<void> {
  const { webhook, queue, inDryRun, scheme } = options;
  if (!webhook && queue === undefined) throw new UsageError('Give --queue NAME or --webhook.');
  const kind = webhook ? 'webhook' : 'case';
  const secret = await readSecret(options.secret);
  await reportTrigger(
    context,
    await context.client.createTrigger({ agent, kind, queue, inDryRun, scheme, secret, ...requestedLabels(options) }),
  );
}

async function change(context: Context, agent: string, trigger: string, options: Options): Promise<void> {
  const wanted = { queue: options.queue, inDryRun: options.inDryRun, ...requestedLabels(options) };
  const { client } = context;
  const { version } = await client.getTrigger({ agent, trigger });
  await reportTrigger(context, await client.changeTrigger({ agent, trigger, ...wanted, ifMatch: String(version) }));
}

function switchBy(route: 'enableTrigger' | 'disableTrigger') {
  return async (context: Context, agent: string, trigger: string): Promise<void> =>
    reportTrigger(context, await context.client[route]({ agent, trigger }));
}

async function rotate(context: Context, agent: string, trigger: string, options: Options): Promise<void> {
  const secret = await readSecret(options.secret);
  await reportTrigger(
    context,
    await context.client.rotateSecret({ agent, trigger, secret, graceSeconds: options.grace }),
  );
}

async function remove({ client, report }: Context, agent: string, trigger: string): Promise<void> {
  report(await client.removeTrigger({ agent, trigger }), `Removed trigger ${trigger}.`);
}
