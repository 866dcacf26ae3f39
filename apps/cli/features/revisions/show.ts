import type { Command } from 'commander';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { type AsOf, asOfOption, positiveInteger } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { details } from '../../base/output/table.js';
import { byAndWhen, modeOf } from '../../base/output/words.js';
import { type Naming, namingOf } from '../../base/people.js';
import { commitOf, fileLines, stateOf } from './revision-lines.js';

export function addShow(program: Command): void {
  agentCommand(program, 'show', 'Show an agent, or one of its revisions')
    .argument('[revision]', "a revision's number", positiveInteger)
    .addOption(asOfOption())
    .action(connected(show));
}

async function show(context: Context, agent: string, revision: number | undefined, { asOf }: AsOf): Promise<void> {
  if (revision === undefined) return showAgent(context, agent, { asOf });
  const shown = await context.client.getRevision({ agent, revision, asOf });
  context.report(shown, [
    ...details({ Agent: agent, ...revisionDetails(shown, await namingOf(context.client)) }),
    '',
    ...(await fileLines(shown)),
  ]);
}

async function showAgent({ client, report }: Context, name: string, { asOf }: AsOf): Promise<void> {
  const agent = await client.getAgent({ agent: name, asOf });
  const [active, drafts] = await Promise.all([
    client.getRevision({ agent: name, revision: agent.activeRevision, asOf }),
    collect((page) => client.listRevisions({ agent: name, state: 'draft', asOf, ...page })),
  ]);
  const openDrafts = drafts.filter(({ open }) => open).map(({ number }) => number);
  const named = await namingOf(client);
  const about = {
    Agent: name,
    Mode: modeOf(agent),
    'Staging copy of': agent.stagingOf,
    'Runs as': named(agent.runAs),
    Rollout: agent.candidateRevision && `revision ${agent.candidateRevision} is the candidate`,
    'Open drafts': openDrafts.join(', ') || 'none',
  };
  report({ ...agent, openDrafts, active }, [
    ...details({ ...about, ...revisionDetails(active, named) }),
    '',
    ...(await fileLines(active)),
  ]);
}

function revisionDetails(revision: Revision, named: Naming): Record<string, string | null | undefined> {
  const { number, version, forkedFrom } = revision;
  return {
    Revision: `${number} (${stateOf(revision)}), version ${version}${forkedFrom ? `, forked from ${forkedFrom}` : ''}`,
    Name: revision.name,
    Description: revision.description,
    Commit: commitOf(revision.provenance),
    Created: byAndWhen(named(revision.createdBy), revision.createdAt),
    'Saved by': revision.savedBy.map(named).join(', '),
    Approved: byAndWhen(named(revision.approvedBy), revision.approvedAt),
    Activated: byAndWhen(named(revision.activatedBy), revision.activatedAt),
    'Unknown tools': revision.unknownTools.join(', ') || undefined,
    Unenforced: revision.unenforced.join(', ') || undefined,
    Hash: revision.hash,
  };
}
