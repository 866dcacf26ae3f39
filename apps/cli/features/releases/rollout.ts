import { setTimeout } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { isRefusal } from '#libs/api/client';
import type { Rollout } from '#libs/api/routes/releases/rollouts';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { type AsOf, asOfOption } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { UsageError } from '../../base/errors.js';
import { differenceLines } from '../../base/output/difference.js';
import { bold, yellow } from '../../base/output/style.js';
import { details } from '../../base/output/table.js';
import { warn } from '../../base/output/terminal.js';
import { modeOf } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { chosenRevision, draftArgument, noteUnsavedEdits, onlyDraft, openDraft, placeOf } from '../revisions/drafts.js';
import { previewLines, triedLines } from '../revisions/revision-lines.js';
import { type Replaces, replacesOption, requireReplaceable } from './activation.js';
import { sayAftermath } from './aftermath.js';
import { rolloutLines, standingLine } from './rollout-lines.js';
import { planLine, type Planned, rolloutRequest, startedLines, withPlanOptions } from './rollout-options.js';

const ACTIONS = {
  show: 'start nothing, and show the latest rollout, or that of the revision',
  advance: 'begin its next phase now',
  complete: 'activate its candidate now',
  stop: 'withdraw its candidate',
};
const STARTING = ['phases', 'settleSeconds', 'name', 'description', 'replaces'];
const EXIT_CODES = { running: 0, completed: 0, stopped: 1, superseded: 3 };
const POLL_MILLISECONDS = 1000;

interface Options extends AsOf, Planned, Replaces, Yes, Partial<Record<keyof typeof ACTIONS, boolean>> {
  name?: string;
  description?: string;
  reason?: string;
  watch?: boolean;
}

export function addRollout(program: Command): void {
  const about = 'Give a draft a random share of runs, and activate it unless it does worse';
  const command = withPlanOptions(agentCommand(program, 'rollout', about).addArgument(draftArgument()))
    .option('--name <text>', 'what to call the revision (default: written from the diff)')
    .option('--description <text>', 'why it was made (default: written from the diff)')
    .addOption(replacesOption())
    .option('--watch', 'follow it to its end, and exit 0 if it completes, 1 if it stops and 3 if it is superseded')
    .addOption(
      asOfOption()
        .implies({ show: true })
        .conflicts([...STARTING, 'watch', 'advance', 'complete', 'stop']),
    );
  for (const [name, description] of Object.entries(ACTIONS)) {
    const others = Object.keys(ACTIONS).filter((other) => other !== name);
    command.addOption(new Option(`--${name}`, description).conflicts([...STARTING, ...others]));
  }
  command
    .option('-m, --reason <text>', 'why it is stopped, for the log')
    .addOption(yesOption())
    .action(connected(rollOut));
}

async function rollOut(context: Context, agent: string, number: number | undefined, options: Options): Promise<void> {
  const named = await namingOf(context.client);
  const { client, report, say } = context;
  const { show, advance, complete, stop, watch, asOf } = options;
  if (options.reason !== undefined && !stop) throw new UsageError('--reason needs --stop.');
  const starts = !(show || advance || complete || stop);
  const isPlanned = STARTING.some((option) => option in options);
  // Whatever drafts are open, a plain `--watch` is about the rollout that runs.
  const running = watch && !isPlanned ? (await client.getAgent({ agent })).candidateRevision : null;
  const revision = starts ? (number ?? running ?? (await onlyDraft(client, agent))) : number;
  const target = starts && (revision || isPlanned) ? await chosenRevision(client, agent, revision) : undefined;
  const isNew = target && (target.state === 'draft' || isPlanned);

  let rollout = isNew
    ? await start(context, target, options)
    : await act(context, await client.getRollout({ agent, revision, asOf }), options);
  if (watch && rollout.status === 'running') {
    if (isNew) say(startedLines(rollout).slice(0, 1));
    rollout = await untilEnded(context, rollout);
  }
  report(rollout, isNew && !watch ? startedLines(rollout) : rolloutLines(rollout, named));
  if ((stop || watch) && rollout.status === 'stopped') await sayAftermath(context, agent);
  // A pipeline that runs again must not take a candidate that was stopped for one that it has started.
  if (watch || target) process.exitCode = EXIT_CODES[rollout.status];
}

async function start(context: Context, draft: Revision, options: Options): Promise<Rollout> {
  const { client } = context;
  const { agent, number, hash } = openDraft(draft);
  const [preview, wiring] = await Promise.all([client.previewActivation(placeOf(draft)), client.getAgent({ agent })]);
  const { name, description, replaces } = options;
  const plan = rolloutRequest(options) ?? {};
  // Beside a running rollout there is nothing to ask: the server refuses.
  if (preview.rollingOut === null) {
    await noteUnsavedEdits(client, draft);
    await requireReplaceable(client, placeOf(draft), options, preview.outdated);
    const lines = [
      `${bold(`${agent}: draft ${number} beside revision ${preview.replaces}`)} (${modeOf(wiring)})`,
      ...details({ Name: name ?? preview.name, Description: description ?? preview.description }),
      '',
      ...differenceLines(preview),
      ...triedLines(preview, await namingOf(client)),
      '',
      planLine(plan),
      ...preview.triggersDisabled.map((id) => yellow(`Trigger ${id} will then be disabled.`)),
    ];
    await confirm(context, options, lines, `Roll out revision ${number}?`);
  }
  const expected = { replaces, ifActive: preview.replaces, hash };
  return client.startRollout({ ...placeOf(draft), ...plan, name, description, ...expected });
}

/** What was read is what is sent, so that a command meets no later rollout or phase. */
async function act(context: Context, rollout: Rollout, options: Options): Promise<Rollout> {
  const { client } = context;
  const { agent, candidate: revision, phase, phases, status } = rollout;
  if (options.stop) return client.stopRollout({ agent, revision, reason: options.reason });
  if (!options.advance && !options.complete) return rollout;
  if (status === 'running' && (options.complete || phase === phases.length)) {
    const preview = await client.previewActivation({ agent, revision });
    await confirm(context, options, [rollout.verdict, '', ...previewLines(preview)], `Activate revision ${revision}?`);
  }
  return options.complete
    ? client.completeRollout({ agent, revision })
    : client.advanceRollout({ agent, revision, phase });
}

/** A rollout may last for days, so the watch outlives a restart of the server. */
async function untilEnded({ client, say }: Context, first: Rollout): Promise<Rollout> {
  let [rollout, told, isCutOff] = [first, '', false];
  while (rollout.status === 'running') {
    const news = `${standingLine(rollout)}. ${rollout.verdict}`;
    if (news !== told) say((told = news));
    await setTimeout(POLL_MILLISECONDS);
    try {
      rollout = await client.getRollout({ agent: first.agent, revision: first.candidate });
      isCutOff = false;
    } catch (error) {
      if (isRefusal(error)) throw error;
      if (!isCutOff) warn('The server does not answer. The watch goes on.');
      isCutOff = true;
    }
  }
  say('');
  return rollout;
}
