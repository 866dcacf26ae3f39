import { type Command, Option } from 'commander';
import type { InputOf } from '#libs/api/route';
import type { Routes } from '#libs/api/routes';
import { IssuesFilter, type Run, StatusFilter } from '#libs/api/routes/runs';
import { Mode } from '#libs/domain/agents/settings';
import { RunSource } from '#libs/domain/runs/events';
import { rolloutPartOf } from '#libs/wording/rollouts';
import { costText, tokensText } from '#libs/wording/measurements';
import { shortTime } from '#libs/wording/words';
import { oneAgent, pastTime, positiveInteger, untilTime, validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect, latest, requireKnownAgent } from '../../base/lists.js';
import { section, valueLines } from '../../base/output/sections.js';
import { details, table } from '../../base/output/table.js';
import { warn } from '../../base/output/terminal.js';
import { byAndWhen, modeOf } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';
import { callLine } from '../tools/call-lines.js';
import { labelDetails } from './run-labels.js';
import { durationOf, scoreLine, statusOf, stepLines } from './run-lines.js';

type Filters = Omit<InputOf<Routes['listRuns']>, 'evaluated'> & { evaluated?: 'true' | 'false'; limit: number };

export function addRuns(program: Command): void {
  const runs = program.command('runs').description('List runs, show one, or interrupt one');
  clientCommand(runs, 'list', 'List the latest runs, oldest first (the default)', true)
    .argument('[agent]', "only this agent's", validName)
    .option('--agent <name>', 'the same as the argument', validName)
    .option('--revision <n>', 'only those on this revision', positiveInteger)
    .addOption(new Option('--status <status>', 'only those with this status').choices(StatusFilter.options))
    .addOption(new Option('--source <source>', 'only those from this source').choices(RunSource.options))
    .addOption(new Option('--group <group>', 'only those of this group').choices(['production', 'test', 'internal']))
    .addOption(new Option('--mode <mode>', 'only those that started in this mode').choices(Mode.options))
    .addOption(new Option('--issues <which>', 'only evaluated ones with such issues').choices(IssuesFilter.options))
    .option('--criterion <id>', 'only those that missed this criterion')
    .addOption(
      new Option('--evaluated <answer>', 'false for those that completed and lack a verdict').choices([
        'true',
        'false',
      ]),
    )
    .option('--conversation <id>', 'only those of this conversation')
    .option('--user <id>', 'only those of this user')
    .option('--tag <tag>', 'only those with this tag')
    .option('--trace-id <id>', 'only those of this trace')
    .option('--case <id>', 'only those of this case')
    .option('--tool <name>', 'only those that called this tool through the gateway')
    .option('--since <when>', 'requested at or after a time, a date, or a span ago such as 2h', pastTime)
    .option('--until <when>', 'requested at or before that', untilTime)
    .option('--ended-since <when>', 'ended at or after that, which is how figures count', pastTime)
    .option('--ended-until <when>', 'ended at or before that', untilTime)
    .option('-n, --limit <count>', 'how many', positiveInteger, 50)
    .action(connected(listRuns));
  clientCommand(runs, 'show', 'Show a run, with its transcript').argument('<run>', 'its id').action(connected(showRun));
  clientCommand(runs, 'interrupt', 'End a run that waits or is in flight')
    .argument('<run>', 'its id')
    .action(connected(interrupt));
}

async function listRuns({ client, report }: Context, named: string | undefined, options: Filters): Promise<void> {
  const agent = oneAgent(named, options.agent);
  const { revision, status, source, group, mode, tool, issues, criterion, limit } = options;
  const { since, until, endedSince, endedUntil, conversation, user, tag, traceId } = options;
  const evaluated = options.evaluated && options.evaluated === 'true';
  const filters = {
    ...{ agent, revision, status, source, group, mode, tool, case: options.case },
    ...{ issues, criterion, evaluated, since, until, endedSince, endedUntil },
    ...{ conversation, user, tag, traceId },
  };
  const { items: runs, warnIfCut } = await latest(
    (page) => client.listRuns({ ...filters, order: 'desc', ...page }),
    limit,
  );
  if (runs.length === 0) await requireKnownAgent(client, agent);
  const lines = table(
    runs,
    {
      run: (run) => run.id,
      agent: (run) => run.agent,
      revision: (run) => run.revision,
      status: statusOf,
      ...(runs.some(({ counted }) => counted !== null) && { rollout: rolloutPartOf }),
      issues: (run) => (run.unjudged ? 'unjudged' : run.issues && (run.issues.join(', ') || 'none')),
      source: (run) => (run.stale ? `${run.source}, stale` : run.source),
      requested: (run) => shortTime(run.requestedAt),
      took: durationOf,
      ...(runs.some(({ usage }) => usage) && { cost: ({ usage }) => usage && costText(usage.cost) }),
      ...(runs.some((run) => run.conversation) && { conversation: (run: Run) => run.conversation }),
      ...(runs.some((run) => run.user) && { user: (run: Run) => run.user }),
      ...(runs.some((run) => run.tags.length > 0) && { tags: (run: Run) => run.tags.join(', ') }),
    },
    'No runs.',
  );
  report(runs, lines);
  warnIfCut();
  if (revision !== undefined && new Set(runs.map((run) => run.agent)).size > 1)
    warn(`Each agent has a revision ${revision} of its own, and these are of several. Name an agent to see one's.`);
}

async function showRun({ client, report }: Context, id: string): Promise<void> {
  const named = await namingOf(client);
  const run = await client.getRun({ run: id });
  const transcript = await collect((page) => client.listSteps({ run: id, ...page }));
  const calls = await collect((page) => client.listCalls({ run: id, ...page }));
  const { scores } = await client.getRunEvaluation({ run: id });
  const { usage } = run;
  report({ ...run, calls, transcript, scores }, [
    ...details({
      Run: run.id,
      Agent: run.agent,
      Status: statusOf(run),
      Revision: run.revision && `${run.revision}, version ${run.version}`,
      Source:
        run.source === 'reported' ? "reported: the revision and the times are the application's word" : run.source,
      Stale: run.stale ? 'its revision had been withdrawn when it started' : undefined,
      Rollout: rolloutPartOf(run),
      ...labelDetails(run),
      Schedule: run.schedule,
      Trigger: run.trigger,
      Case: run.case,
      Proposal: run.proposal,
      Mode: run.writes === 'supervised' ? 'supervised: each write is real, once it is approved' : modeOf(run),
      Unenforced: run.unenforced.join(', ') || undefined,
      'Replay of': run.replayOf,
      [run.source === 'reported' ? 'Reported' : 'Requested']: byAndWhen(named(run.requestedBy), run.requestedAt),
      Started: byAndWhen(run.worker, run.startedAt),
      Took: durationOf(run),
      Models: usage?.models.join(', '),
      Tokens: usage && tokensText(usage.inputTokens, usage.outputTokens, usage.cachedInputTokens),
      Cost: usage && costText(usage.cost),
      Credits: run.credits || undefined,
    }),
    ...section(
      'Scores',
      scores.map((score) => scoreLine(score, named)),
    ),
    ...section('Input', run.erased.input ? ['(erased)'] : valueLines(run.input)),
    ...section(
      'Transcript',
      transcript.flatMap(({ step }) => stepLines(step)),
    ),
    ...section(
      'Tool calls',
      calls.map((call) => callLine(call, named)),
    ),
    ...section('Output', run.erased.output ? ['(erased)'] : valueLines(run.output)),
  ]);
}

async function interrupt({ client, report }: Context, id: string): Promise<void> {
  const run = await client.interruptRun({ run: id });
  report(run, `Run ${run.id} of ${run.agent}: ${statusOf(run)}.`);
}
