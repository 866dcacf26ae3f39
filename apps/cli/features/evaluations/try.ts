import { setTimeout } from 'node:timers/promises';
import cliProgress from 'cli-progress';
import { type Command, Option } from 'commander';
import type { Client } from '#libs/api/client';
import type { Trial, TrialReport, TriedExample } from '#libs/api/routes/trials';
import { LIMITS } from '#libs/configuration/limits';
import { count } from '#libs/wording/words';
import { integerFrom } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { Failure } from '../../base/errors.js';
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

const POLL_MILLISECONDS = 250;

export function addTry(program: Command): void {
  agentCommand(program, 'try', 'Run past inputs on a draft and on the active revision; exit 1 unless the trial passes')
    .addArgument(draftArgument())
    .addOption(
      new Option('-n, --last <count>', 'the latest production runs that completed or failed')
        .argParser(integerFrom(1, LIMITS.trialExamples))
        .default(20),
    )
    .addOption(new Option('--run <id...>', 'these runs instead').conflicts('last'))
    .addOption(new Option('--report', 'start nothing, and report on the latest trial').conflicts(['last', 'run']))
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
  const { hash } = draft;
  let trial: string | undefined;
  if (options.report) trial = (await client.listTrials({ agent, hash, order: 'desc', limit: 1 })).items[0]?.id;
  else {
    const past = options.run ? { run: options.run } : { last: options.last };
    const started = await client.startTrial({ ...placeOf(draft), hash, ...past });
    if (started.leftOut > 0) warn(`Left out ${count(started.leftOut, 'run')} whose input was erased.`);
    say(`Trying ${count(started.size, 'example')} on revision ${draft.number}, with simulated writes.`);
    await untilConcluded(client, started, options.timeout);
    trial = started.id;
  }
  if (!trial) throw new Failure(`Version ${draft.version} has had no trial.`, next(`try ${agent} ${draft.number}`));

  const found = await client.getTrialReport({ trial });
  report({ ...found, verdict: found.verdict ?? 'incomplete' }, reportLines(found));
  if (!found.verdict) warn(['It still lacks a worker or a verdict.', next(`try ${agent} ${draft.number} --report`)]);
  if (found.verdict !== 'passed') process.exitCode = 1;
}

async function untilConcluded(client: Client, { id, size }: Trial, seconds: number): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  // It draws only on a terminal.
  const bar = new cliProgress.SingleBar(
    { format: 'Trying {bar} {value}/{total} runs', clearOnComplete: true, linewrap: true },
    cliProgress.Presets.shades_classic,
  );
  bar.start(2 * size, 0);
  try {
    for (;;) {
      const { verdict, progress } = await client.getTrial({ trial: id });
      bar.setTotal(progress.planned);
      bar.update(progress.settled);
      if (verdict || Date.now() >= deadline) return;
      await setTimeout(POLL_MILLISECONDS);
    }
  } finally {
    bar.stop();
  }
}

function reportLines({ examples, counts, verdict, reason }: TrialReport): string[] {
  const columns = {
    result: ({ result }: TriedExample) =>
      result === 'broken' ? red(result) : result === 'fixed' ? green(result) : result,
    example: ({ name }: TriedExample) => name,
    why: ({ failed, broke, fixed }: TriedExample) =>
      failed
        ? `${failed} failed`
        : [...broke.map(({ text }) => `now misses "${text}"`), ...fixed.map(({ text }) => `now meets "${text}"`)].join(
            ', ',
          ),
  };
  const changed = examples.filter(({ result }) => result !== 'unchanged');
  const sums = Object.entries(counts).flatMap(([result, amount]) => (amount > 0 ? `${amount} ${result}` : []));
  return [
    ...table(changed, columns, 'Nothing changed.'),
    `${verdict ?? 'incomplete'}${reason ? ` (${reason})` : ''}: ${sums.join(', ')}`,
  ];
}
