import { type Command, Option } from 'commander';
import type { Client } from '#libs/api/client';
import type { RevisionSummary } from '#libs/api/routes/revisions/revisions';
import type { Example, Trial, TrialSources } from '#libs/api/routes/trials';
import { LIMITS } from '#libs/configuration/limits';
import { someNames } from '#libs/wording/trials';
import { integerFrom } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { Failure, isProblem, UsageError } from '../../base/errors.js';
import { keptKeysNotice, loadAgentFile, noteOtherName } from '../../base/local-files.js';
import { yellow } from '../../base/output/style.js';
import { warn } from '../../base/output/terminal.js';
import { shellWord } from '../../base/output/words.js';
import { chosenRevision, draftArgument, noteUnsavedEdits, placeOf } from '../revisions/drafts.js';
import { examplesOption, loadExamples } from './examples.js';
import { Follower, type Following, withFollowingOptions } from './following.js';
import { deliver, type ReportFiles, withReportOptions } from './report.js';

interface Options extends Following, ReportFiles {
  examples?: string;
  last?: number;
  run?: string[];
  file?: string;
  proposal?: string;
  report?: boolean;
}

export function addTry(program: Command): void {
  const about = 'Run examples on a draft and on the active revision; exit 1 unless the trial passes';
  const command = agentCommand(program, 'try', about)
    .addArgument(draftArgument())
    .addOption(examplesOption())
    .option(
      '-n, --last <count>',
      'the latest production runs that completed or failed (default: 20, if there are no other examples)',
      integerFrom(1, LIMITS.trialExamples),
    )
    .option('--run <id...>', 'these past runs')
    .option('--file <agent-file>', 'first push this file as a draft, and try that')
    .addOption(new Option('--proposal <id>', 'first stage this proposal, and try that').conflicts('file'));
  const starting = ['examples', 'last', 'run', 'file', 'proposal', 'exec'];
  withReportOptions(withFollowingOptions(command))
    .addOption(new Option('--report', 'start nothing, and report on the latest trial').conflicts(starting))
    .action(connected(tryDraft));
}

async function tryDraft(context: Context, agent: string, number: number | undefined, options: Options): Promise<void> {
  const { client } = context;
  const { file, proposal, last, run, exec } = options;
  if (number !== undefined && (file ?? proposal) !== undefined)
    throw new UsageError(`Give a revision's number or ${file === undefined ? '--proposal' : '--file'}, and not both.`);
  if (options.report) {
    const trial = await latestTrial(client, await savedDraft(client, agent, number));
    return deliver(context, await client.getTrialReport({ trial }), options);
  }

  // Read first, so that a fault in the examples leaves no draft behind.
  const examples = options.examples === undefined ? undefined : await loadExamples(options.examples);
  const sources: TrialSources = { examples, last, run, execute: exec !== undefined };
  let start: () => Promise<Trial>;
  if (proposal === undefined) {
    const draft = await (file === undefined ? savedDraft(client, agent, number) : pushed(client, agent, file));
    await noteUnknownVariables(client, draft, examples);
    start = () => client.startTrial({ ...placeOf(draft), hash: draft.hash, ...sources });
  } else {
    const read = await client.getProposal({ proposal });
    if (read.agent !== agent) throw new UsageError(`That proposal is for ${read.agent}, and not for ${agent}.`);
    start = () => client.tryProposal({ proposal, round: read.round, ...sources });
  }
  const follower = new Follower(context, options);
  await deliver(context, await follower.follow(await start()), options, 'the active revision');
}

async function savedDraft(client: Client, agent: string, number: number | undefined): Promise<RevisionSummary> {
  const draft = await chosenRevision(client, agent, number);
  await noteUnsavedEdits(client, draft);
  return draft;
}

/** A misspelt column of a CSV is taken for a variable, and would otherwise be dropped unseen. */
async function noteUnknownVariables(client: Client, draft: RevisionSummary, examples: Example[] = []): Promise<void> {
  const given = new Set(examples.flatMap(({ variables }) => Object.keys(variables ?? {})));
  if (given.size === 0) return;
  const { config } = await client.getRevision(placeOf(draft));
  const unknown = [...given].filter((name) => !Object.hasOwn(config?.variables ?? {}, name));
  if (unknown.length > 0)
    warn(`${yellow('note:')} Revision ${draft.number} has no such variable: ${someNames(unknown)}.`);
}

async function latestTrial(client: Client, { agent, number, version, hash }: RevisionSummary): Promise<string> {
  const [latest] = (await client.listTrials({ agent, hash, order: 'desc', limit: 1 })).items;
  if (latest) return latest.id;
  throw new Failure(`Version ${version} has had no trial.`, `\`revline try ${agent} ${number}\` starts one.`);
}

async function pushed(client: Client, agent: string, path: string): Promise<RevisionSummary> {
  const file = await loadAgentFile(path);
  // A push would create the agent, with this untried file as its active revision.
  await client.getAgent({ agent }).catch((error: unknown) => {
    if (!isProblem(error, 'not-found')) throw error;
    const hint = `A trial compares with the active revision. \`revline push ${shellWord(path)}\` creates a new agent.`;
    throw new Failure(error.message, hint, error);
  });
  noteOtherName(file, agent);
  const { commitOf } = await import('#libs/agent-file/git-history');
  const provenance = path === '-' ? undefined : await commitOf(path);
  const { revision } = await client.pushAgentFile({ agent, config: file.config, provenance });
  const what = revision.state === 'draft' ? 'draft' : `the ${revision.state} revision`;
  warn([`${path} is ${what} ${revision.number} of ${agent}.`, ...keptKeysNotice(file)]);
  return revision;
}
