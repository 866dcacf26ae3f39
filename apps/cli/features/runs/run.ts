import { setTimeout } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { Client } from '#libs/api/client';
import type { Run } from '#libs/api/routes/runs';
import { TestWrites } from '#libs/domain/runs/events';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, clientCommand, connected, type Context } from '../../base/client-command.js';
import { valueLines } from '../../base/output/sections.js';
import { warn } from '../../base/output/terminal.js';
import { next } from '../../base/output/words.js';
import { chosenOrActive, draftArgument, noteUnsavedEdits, placeOf } from '../revisions/drafts.js';
import { addInputOptions, type InputOptions, requestedInput } from './run-input.js';
import { addLabelOptions, requestedLabels } from './run-labels.js';
import { statusOf } from './run-lines.js';

interface Options extends InputOptions {
  wait?: boolean;
  writes?: TestWrites;
  fixtures?: boolean;
}

const POLL_MILLISECONDS = 250;

function runCommand(program: Command, name: string, description: string): Command {
  return addInputOptions(
    agentCommand(program, name, description),
    new Option('--replay <run>', 'the input of a past run'),
  ).addOption(waitOption());
}

function waitOption(): Option {
  return new Option('-w, --wait', 'wait for the end, print the output, and exit 1 unless the run completed');
}

function writesOption(): Option {
  return new Option('--writes <kind>', 'what its writes are (default: simulated)').choices(TestWrites.options);
}

export function addRun(program: Command): void {
  runCommand(program, 'run', 'Request a run of the active revision').action(connected(run));
}

export function addTest(program: Command): void {
  runCommand(program, 'test', "Request a test run of a revision's saved version")
    .addArgument(draftArgument())
    .addOption(writesOption())
    .action(connected(test));
}

export function addReplay(program: Command): void {
  addLabelOptions(clientCommand(program, 'replay', "Try a past run's input again, as a test run"))
    .argument('<run>', 'its id')
    .argument('[revision]', 'on this revision (default: the active one)', positiveInteger)
    .addOption(new Option('--fixtures', 'serve its tool calls from the replies that the run got').conflicts('writes'))
    .addOption(writesOption())
    .addOption(waitOption())
    .action(connected(replay));
}

async function run(context: Context, agent: string, options: Options): Promise<void> {
  const requested = await context.client.requestRun({ agent, ...(await requestedInput(options)) });
  await follow(context, requested, `Requested run ${requested.id} of ${agent}.`, options);
}

async function test(context: Context, agent: string, number: number | undefined, options: Options): Promise<void> {
  const { client } = context;
  const input = await requestedInput(options);
  const revision = await chosenOrActive(client, agent, number);
  await noteUnsavedEdits(client, revision);
  const requested = await client.requestTestRun({ ...placeOf(revision), ...input, writes: options.writes });
  const { id, version, writes } = requested;
  const news = `Requested test run ${id} of revision ${revision.number}, version ${version}, with ${writes} writes.`;
  await follow(context, requested, news, options);
}

async function replay(context: Context, replayOf: string, number: number | undefined, options: Options): Promise<void> {
  const { client } = context;
  const { agent } = await client.getRun({ run: replayOf });
  const revision = number ?? (await client.getAgent({ agent })).activeRevision;
  const { writes, fixtures } = options;
  const requested = await client.requestTestRun({
    agent,
    revision,
    replayOf,
    writes,
    fixtures,
    ...requestedLabels(options),
  });
  const news = `Requested test run ${requested.id} of revision ${revision}, with ${fixtures ? 'fixtures' : `${requested.writes} writes`}.`;
  await follow(context, requested, news, options);
}

async function follow({ client, report }: Context, requested: Run, news: string, { wait }: Options): Promise<void> {
  const waiting = `${news} It waits for a worker.`;
  if (!wait) return report(requested, [waiting, next(`runs show ${requested.id}`)]);
  warn(waiting);
  const ended = await untilEnded(client, requested);
  report(ended, valueLines(ended.output));
  if (ended.status !== 'completed') process.exitCode = 1;
}

async function untilEnded(client: Client, requested: Run): Promise<Run> {
  let run = requested;
  while (run.finishedAt === null) {
    await setTimeout(POLL_MILLISECONDS);
    const now = await client.getRun({ run: run.id });
    if (now.status !== run.status)
      warn(`Status: ${statusOf(now)}${now.revision ? `, on revision ${now.revision}` : ''}.`);
    run = now;
  }
  return run;
}
