import type { Command } from 'commander';
import { count } from '#libs/wording/words';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { nameFromOption, nameOption, type Naming } from '../../base/local-files.js';
import { yellow } from '../../base/output/style.js';
import { next } from '../../base/output/words.js';
import { armedLines, type Guarded, withGuardOptions } from './guard.js';
import type { Imported } from './import-history.js';

export function addImport(program: Command): void {
  withGuardOptions(clientCommand(program, 'import', 'Import the git history of agent files, as revisions'))
    .argument('<repo>', 'a git repository, or a folder in one')
    .argument('[pathspec...]', 'which files (default: those that look like agent files)')
    .addOption(nameOption())
    .addOption(nameFromOption())
    .action(connected(importRepository));
}

async function importRepository(
  context: Context,
  repo: string,
  pathspecs: string[],
  options: Guarded & Naming,
): Promise<void> {
  const { importHistory } = await import('./import-history.js');
  const agents = await importHistory(context.client, repo, pathspecs, options);
  const guards = (each: Imported): string[] => armedLines(options, each).map((line) => `${each.agent}: ${line}`);
  context.report(agents, [...agents.flatMap(notices), ...agents.flatMap(guards), ...summary(agents)]);
}

function notices({ agent, skipped, drafts, awaitingReview }: Imported): string[] {
  const why = awaitingReview
    ? 'this workspace requires review'
    : 'the agent is live or was changed here, or your role may not activate';
  return [
    ...skipped.map(({ commit, reason }) => `${yellow('Skipped')} ${commit.slice(0, 7)} ${reason}`),
    ...(drafts.length > 0 ? [`${agent}: left as draft ${drafts.join(', ')}, since ${why}.`] : []),
  ];
}

function summary(agents: Imported[]): string[] {
  const total = (of: (agent: Imported) => number): number => agents.reduce((sum, agent) => sum + of(agent), 0);
  const revisions = total(({ activated, drafts }) => activated.length + drafts.length);
  const skipped = total((agent) => agent.skipped.length);
  const skips = skipped > 0 ? ` ${count(skipped, 'version')} skipped.` : '';
  if (revisions === 0) return [`Nothing new in ${count(agents.length, 'file')}.${skips}`];
  const changed = agents.filter(({ activated, drafts }) => activated.length + drafts.length > 0);
  const created = total((agent) => Number(agent.created));
  return [
    `Imported ${count(revisions, 'revision')} of ${count(changed.length, 'agent')} (${created} new).${skips}`,
    next(changed.length === 1 ? `revisions ${changed[0]?.agent}` : 'agents'),
  ];
}
