import { setTimeout } from 'node:timers/promises';
import cliProgress from 'cli-progress';
import { type Command, Option } from 'commander';
import { type Client, ProblemError } from '#libs/api/client';
import { countResults, PairResult, type Trial } from '#libs/api/routes/evaluations';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { LIMITS } from '#libs/configuration/limits';
import { count } from '#libs/wording/words';
import { integerFrom } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { Failure } from '../../base/errors.js';
import { collect, wholeRunId } from '../../base/lists.js';
import { green, red } from '../../base/output/style.js';
import { table } from '../../base/output/table.js';
import { warn } from '../../base/output/terminal.js';
import { next } from '../../base/output/words.js';
import { chosenRevision, draftArgument, noteUnsavedEdits, placeOf } from '../revisions/drafts.js';

interface Options {
  last: number;
  run?: string[];
  report?: boolean;
  timeout: number;
}

type Pair = Trial['pairs'][number];

const POLL_MILLISECONDS = 250;

export function addTry(program: Command): void {
  agentCommand(
    program,
    'try',
    'Replay past runs on a draft, and say which it fixed or broke; exit 1 if it broke any, or none compare',
  )
    .addArgument(draftArgument())
    .addOption(
      new Option('-n, --last <count>', 'the latest production runs that completed or failed')
        .argParser(integerFrom(1, LIMITS.pageItems))
        .default(20),
    )
    .addOption(new Option('--run <id...>', 'these runs instead').conflicts('last'))
    .addOption(new Option('--report', 'replay nothing, and report on the replays so far').conflicts(['last', 'run']))
    .option('--timeout <seconds>', 'how long to wait for workers and verdicts', integerFrom(0), 600)
    .action(connected(tryDraft));
}

async function tryDraft(
  { client, report, say }: Context,
  agent: string,
  number: number | undefined,
  options: Options,
): Promise<void> {
  const draft = await chosenRevision(client, agent, number);
  await noteUnsavedEdits(client, draft);
  const place = { ...placeOf(draft), version: draft.version };
  let trial: Trial;
  if (options.report) trial = await client.getTrial(place);
  else {
    const wanted = options.run ? await wholeIds(client, options.run) : await latestRuns(client, agent, options.last);
    const past = await requestReplays(client, draft, wanted);
    say(
      `Replaying ${count(past.length, 'run')} on revision ${draft.number}, with simulated writes. They wait for a worker.`,
    );
    trial = await untilSettled(async () => only(past, await client.getTrial(place)), past.length, options.timeout);
  }

  const texts = new Map(draft.config?.criteria?.map(({ id, text }) => [id, text]));
  report(
    trial,
    trialLines(trial, (id) => texts.get(id) ?? id),
  );
  const { fixed, broken, unchanged, pending } = trial.counts;
  const compared = fixed + broken + unchanged;
  if (pending > 0) warn(['Pending pairs lack a worker or a verdict.', next(`try ${agent} ${draft.number} --report`)]);
  else if (trial.pairs.length === 0)
    warn([`No run has been replayed on version ${trial.version}.`, next(`try ${agent} ${draft.number}`)]);
  else if (compared === 0)
    warn('No pair could be compared. That takes a criterion in common, and two runs that completed or failed.');
  if (broken + pending > 0 || compared === 0) process.exitCode = 1;
}

/** Gives the runs that it could replay: one whose input was erased is no reason to leave the others untried. */
async function requestReplays(client: Client, draft: Revision, runs: string[]): Promise<string[]> {
  const replayed: string[] = [];
  const erased: ProblemError[] = [];
  for (const replayOf of runs) {
    try {
      const { version } = await client.requestTestRun({ ...placeOf(draft), replayOf });
      if (version !== draft.version)
        throw new Failure(`Somebody saved draft ${draft.number} meanwhile.`, 'Try it again.');
      replayed.push(replayOf);
    } catch (error) {
      if (!(error instanceof ProblemError && error.problem.code === 'content-erased')) throw error;
      erased.push(error);
    }
  }
  if (replayed.length === 0 && erased[0]) throw erased[0];
  if (erased.length > 0) warn(`Left out ${count(erased.length, 'run')} whose input was erased.`);
  return replayed;
}

/** A pair names its past run by the whole id. */
async function wholeIds(client: Client, named: string[]): Promise<string[]> {
  const ids = new Set<string>();
  for (const run of named) ids.add(await wholeRunId(client, run));
  return [...ids];
}

async function latestRuns(client: Client, agent: string, most: number): Promise<string[]> {
  const latest = { agent, group: 'production', status: 'completed-or-failed', order: 'desc' } as const;
  const ids = (await collect((page) => client.listRuns({ ...latest, ...page }), most)).map(({ id }) => id).reverse();
  if (ids.length === 0)
    throw new Failure(`"${agent}" has no past runs to replay.`, `\`revline test ${agent}\` tries one input.`);
  return ids;
}

/** The server also pairs the runs of earlier tries. */
function only(past: string[], trial: Trial): Trial {
  const pairs = trial.pairs.filter(({ original }) => past.includes(original.run));
  if (pairs.length < past.length) {
    throw new Failure(`A report reads only the latest ${LIMITS.pageItems} test runs of a revision.`, 'Try fewer runs.');
  }
  return { ...trial, pairs, counts: countResults(pairs) };
}

async function untilSettled(read: () => Promise<Trial>, total: number, seconds: number): Promise<Trial> {
  const deadline = Date.now() + seconds * 1000;
  // It draws only on a terminal.
  const bar = new cliProgress.SingleBar(
    { format: 'Trying {bar} {value}/{total} runs', clearOnComplete: true, linewrap: true },
    cliProgress.Presets.shades_classic,
  );
  bar.start(total, 0);
  try {
    for (;;) {
      const trial = await read();
      bar.update(total - trial.counts.pending);
      if (trial.counts.pending === 0 || Date.now() >= deadline) return trial;
      await setTimeout(POLL_MILLISECONDS);
    }
  } finally {
    bar.stop();
  }
}

function trialLines({ pairs, counts }: Trial, textOf: (criterion: string) => string): string[] {
  const why = ({ original, replay, fixed, broken }: Pair): string =>
    original.status === replay.status
      ? [...broken.map((id) => `now misses "${textOf(id)}"`), ...fixed.map((id) => `now meets "${textOf(id)}"`)].join(
          ', ',
        )
      : `was ${original.status}, now ${replay.status}`;
  const columns = {
    result: ({ result }: Pair) => (result === 'broken' ? red(result) : result === 'fixed' ? green(result) : result),
    'past run': ({ original }: Pair) => original.run,
    replay: ({ replay }: Pair) => replay.run,
    why,
  };
  const shown = PairResult.options.filter(
    (result) => counts[result] > 0 || ['fixed', 'broken', 'unchanged'].includes(result),
  );
  return [
    ...table(
      pairs.filter(({ result }) => result !== 'unchanged'),
      columns,
      pairs.length === 0 ? 'No pairs.' : 'Nothing changed.',
    ),
    shown.map((result) => `${counts[result]} ${result}`).join(', '),
  ];
}
