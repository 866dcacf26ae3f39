import type { Command } from 'commander';
import type { Client } from '#libs/api/client';
import type { RevisionSummary } from '#libs/api/routes/revisions/revisions';
import type { Example, TrialReport, TriedExample } from '#libs/api/routes/trials';
import { lacksSource } from '#libs/configuration/withheld';
import { exampleText, verdictText } from '#libs/wording/trials';
import { positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { Failure, UsageError } from '../../base/errors.js';
import { collect, wholeRunId } from '../../base/lists.js';
import { differenceLines } from '../../base/output/difference.js';
import { section } from '../../base/output/sections.js';
import { bold } from '../../base/output/style.js';
import { details } from '../../base/output/table.js';
import { warn } from '../../base/output/terminal.js';
import { byAndWhen } from '../../base/output/words.js';
import { type Naming, namingOf } from '../../base/people.js';
import { placeOf } from '../revisions/drafts.js';
import { commitOf } from '../revisions/revision-lines.js';
import { examplesOption, loadExamples } from './examples.js';
import { Follower, type Following, withFollowingOptions } from './following.js';

interface Options extends Following {
  examples?: string;
  run?: string;
  good?: number;
  bad?: number;
}

export function addBisect(program: Command): void {
  const command = agentCommand(program, 'bisect', 'Find the first revision at which an example broke')
    .addOption(examplesOption().conflicts('run'))
    .option('--run <id>', 'a past run, as the one example')
    .option('--good <revision>', 'where it still worked (default: the first)', positiveInteger)
    .option('--bad <revision>', 'where it is broken (default: the active one)', positiveInteger);
  withFollowingOptions(command).action(connected(bisect));
}

const brokenIn = ({ examples }: TrialReport): TriedExample[] => examples.filter(({ result }) => result === 'broken');

async function bisect(context: Context, agent: string, options: Options): Promise<void> {
  const { client, report } = context;
  const given = await givenExamples(client, options);
  const history = await historyBetween(client, agent, options);
  const [good, bad] = [history[0]!.number, history.at(-1)!.number];
  let examples = await withCriteriaOf(client, history.at(-1)!, given);
  const follower = new Follower(context, options);
  const trials: TrialReport[] = [];
  const outcome = () => ({
    good,
    bad,
    runs: trials.reduce((sum, { runs }) => sum + runs, 0),
    trials: trials.map(({ id, candidate, verdict }) => ({ id, revision: candidate.revision, verdict })),
  });

  // The first step tries the last revision, which is only said to be bad.
  let [lastGood, firstBad] = [0, history.length - 1];
  let broken: TriedExample[] = [];
  for (let at = firstBad; at > lastGood; at = Math.floor((lastGood + firstBad) / 2)) {
    const revision = history[at]!.number;
    const request = { agent, revision, base: good, examples, execute: options.exec !== undefined };
    const tried = await follower.follow(await client.startTrial(request));
    trials.push(tried);
    const isBad = brokenIn(tried).length > 0;
    // With a pending example, an earlier break may be unseen.
    if (tried.counts.pending > 0 || (!isBad && broken.length === 0)) {
      process.exitCode = 1;
      const why =
        tried.counts.pending > 0
          ? `The trial of revision ${revision} is incomplete`
          : `No example breaks from revision ${good} to revision ${bad}`;
      return report({ firstBad: null, ...outcome() }, `${why}: ${verdictText(tried)}`);
    }
    warn(`Revision ${revision} is ${isBad ? 'bad' : 'good'}.`);
    if (isBad) [firstBad, broken, examples] = [at, brokenIn(tried), onlyBroken(examples, tried)];
    else lastGood = at;
  }

  const [culprit, before] = [history[firstBad]!, history[lastGood]!.number];
  const difference = await client.diffRevision({ ...placeOf(culprit), base: before });
  const { diff } = difference;
  report({ firstBad: culprit.number, lastGood: before, revision: culprit, diff, examples: broken, ...outcome() }, [
    bold(`Revision ${culprit.number} of ${agent} is the first bad one. Revision ${before} is the last good one.`),
    ...originLines(culprit, await namingOf(context.client)),
    ...section(
      'It breaks',
      broken.map((example) => `${example.name}: ${exampleText(example)}`),
    ),
    '',
    ...differenceLines(difference),
  ]);
}

async function givenExamples(client: Client, { examples, run }: Options): Promise<Example[]> {
  if (examples !== undefined) return loadExamples(examples);
  if (run !== undefined) return [{ run: await wholeRunId(client, run) }];
  throw new UsageError('Say what broke, with --examples FILE or --run RUN.');
}

/** The revisions from the good one to the bad one, in the order in which they first became active. */
async function historyBetween(client: Client, agent: string, { good, bad }: Options): Promise<RevisionSummary[]> {
  const history = (await collect((page) => client.listRevisions({ agent, ...page })))
    .filter(({ firstActivated }) => firstActivated !== null)
    .sort((left, right) => left.firstActivated! - right.firstActivated!);
  const indexOf = (wanted: number): number => {
    const index = history.findIndex(({ number }) => number === wanted);
    if (index >= 0) return index;
    throw new Failure(
      `Revision ${wanted} of ${agent} has never been active.`,
      `\`revline revisions ${agent}\` lists them.`,
    );
  };
  const first = good === undefined ? 0 : indexOf(good);
  const last = bad === undefined ? history.findIndex(({ state }) => state === 'active') : indexOf(bad);
  if (first < last) return history.slice(first, last + 1);
  throw new Failure(
    `There is nothing to search: revision ${history[first]!.number} was not active before revision ${history[last]!.number}.`,
    '--good names the earlier revision, and --bad the later one.',
  );
}

/** Every step must ask the same question, though the revisions on the way have criteria of their own. */
async function withCriteriaOf(client: Client, bad: RevisionSummary, examples: Example[]): Promise<Example[]> {
  const { config } = await client.getRevision(placeOf(bad));
  const criteria = (config && !lacksSource(config) && config.criteria) || [];
  return examples.map((example) => ({ ...example, criteria: [...criteria, ...(example.criteria ?? [])] }));
}

/** They keep the names that the report gave them. It lacks the past runs that were erased. */
function onlyBroken(sent: Example[], { examples }: TrialReport): Example[] {
  const runs = new Set(examples.map(({ run }) => run));
  return sent
    .filter(({ input, run = null }) => input !== undefined || runs.has(run))
    .flatMap((example, at) => (examples[at]!.result === 'broken' ? { ...example, name: examples[at]!.name } : []));
}

function originLines(
  { name, description, savedBy, provenance, activatedBy, activatedAt }: RevisionSummary,
  named: Naming,
): string[] {
  return details({
    Name: name,
    Author: savedBy.map(named).join(', '),
    Reason: description,
    Commit: commitOf(provenance),
    Activated: byAndWhen(named(activatedBy), activatedAt),
  });
}
