import type { Command } from 'commander';
import { agentNameFor, refuseCollisions } from '#libs/agent-file/naming';
import type { AgentFile } from '#libs/agent-file/read';
import { ProblemError } from '#libs/api/client';
import type { Problem } from '#libs/api/problem';
import type { FileAnswer } from '#libs/api/routes/releases/from-git';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { explainProblem, Failure, UsageError } from '../../base/errors.js';
import { keptKeysNotice, loadAgentFile, nameFromOption, nameOption, type Naming } from '../../base/local-files.js';
import { bold, yellow } from '../../base/output/style.js';
import { warn } from '../../base/output/terminal.js';
import { modeOf, next } from '../../base/output/words.js';
import { triggerLines } from '../revisions/revision-lines.js';
import { replacesOption } from './activation.js';
import { armedLines, type Guarded, guardRequest, withGuardOptions } from './guard.js';
import { type Planned, rolloutRequest, startedLines, withRolloutOptions } from './rollout-options.js';

interface Options extends Guarded, Naming, Planned {
  activate?: boolean;
  live?: boolean;
  replaces?: number;
}

type NamedFile = AgentFile & { path: string; agent: string };
type Outcome = { path: string; keptKeys: string[] } & (FileAnswer | { problem: Problem });

export function addPush(program: Command): void {
  withRolloutOptions(
    withGuardOptions(clientCommand(program, 'push', 'Create agents from files, or save drafts of them')),
  )
    .argument('<file...>', 'Markdown, .agentuse, YAML or JSON; "-" is standard input')
    .addOption(nameOption())
    .addOption(nameFromOption())
    .option('--activate', 'activate the draft')
    .option('--live', 'activate it, and promote the agent out of dry run')
    .addOption(replacesOption())
    .action(connected(push));
}

async function push({ client, say, report }: Context, paths: string[], options: Options): Promise<void> {
  const { name, activate, live, replaces } = options;
  if (paths.length > 1 && (name ?? replaces) !== undefined) {
    throw new UsageError(`${name === undefined ? '--replaces' : '--name'} is about one agent, so it takes one file.`);
  }
  const rollout = rolloutRequest(options);
  if (replaces !== undefined && !activate && !live && !rollout)
    throw new UsageError('--replaces needs --activate or --live, or --rollout.');
  const guard = guardRequest(options);
  if (guard && !activate && !live) throw new UsageError('--guard needs --activate or --live.');

  const files = await readAll(paths, options);
  const { commitOf } = await import('#libs/agent-file/git-history');
  const outcomes: Outcome[] = [];
  for (const file of files) {
    const { path, agent, config, keptKeys } = file;
    const provenance = path === '-' ? undefined : await commitOf(path);
    try {
      const answer = await client.pushAgentFile({
        agent,
        config,
        activate,
        live,
        replaces,
        guard,
        rollout,
        provenance,
      });
      outcomes.push({ path, keptKeys, ...answer });
      say([
        `${bold(agent)}: ${resultInWords(answer)}`,
        ...armedLines(options, answer).map((line) => `  ${line}`),
        ...(answer.rollout ? startedLines(answer.rollout) : []).map((line) => `  ${line}`),
        ...triggerLines(agent, answer),
        ...keptKeysNotice(file),
        ...unenforcedNotice(answer),
        ...advice(answer, files.length === 1),
      ]);
    } catch (error) {
      if (!(error instanceof ProblemError) || error.problem.code === 'unauthenticated') throw error;
      outcomes.push({ path, keptKeys, problem: error.problem });
      warn([`${bold(agent)}: ${path} was refused.`, ...explainProblem(error.problem)]);
      process.exitCode = 1;
    }
  }
  report(outcomes, []);
}

/** Every fault in every file is told at once, and before anything is written. */
async function readAll(paths: string[], naming: Naming): Promise<NamedFile[]> {
  const files: NamedFile[] = [];
  const faults: unknown[] = [];
  for (const path of new Set(paths)) {
    try {
      const file = await loadAgentFile(path);
      files.push({ ...file, path, agent: agentNameFor(path, file.name, naming) });
    } catch (error) {
      faults.push(error);
    }
  }
  if (faults.length > 0)
    throw new AggregateError(files.length > 0 ? [...faults, new Failure('Nothing was pushed.')] : faults);
  refuseCollisions(files);
  return files;
}

function resultInWords({ result, agent, revision: { number } }: FileAnswer): string {
  const active = `Revision ${agent.activeRevision} is active (${modeOf(agent)}).`;
  switch (result) {
    case 'created':
      return `created. ${active}`;
    case 'activated':
      return `activated. ${active}`;
    case 'rolling-out':
      return `revision ${number} is being rolled out. ${active}`;
    case 'unchanged':
      return `unchanged. ${active}`;
    case 'left':
      return `nothing done. This file is revision ${number}, which production has since left. ${active}`;
    case 'drafted':
      return `saved as draft ${number}.`;
    case 'draft-exists':
      return `draft ${number} already holds this file.`;
  }
}

function unenforcedNotice({ unenforced }: FileAnswer): string[] {
  if (unenforced.length === 0) return [];
  return [
    `  No connector has these tools, so dry run and gates are ${yellow('unenforced')} for: ${unenforced.join(', ')}`,
  ];
}

function advice({ result, awaitingReview, agent, revision }: FileAnswer, isOnlyFile: boolean): string[] {
  const place = `${agent.name} ${revision.number}`;
  if (awaitingReview) {
    return [`  ${yellow('Awaiting review.')} Push again once another member has run \`revline approve ${place}\`.`];
  }
  if (result === 'left') return [`  To go back to it, push with --activate --replaces ${agent.activeRevision}.`];
  if (!isOnlyFile) return [];
  if (result === 'created') return [next(`edit ${agent.name}`, `run ${agent.name}`)];
  return revision.state === 'draft' ? [next(`test ${place}`, `rollout ${place}`, `activate ${place}`)] : [];
}
