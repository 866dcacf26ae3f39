import { type Command, Option } from 'commander';
import { RevisionState } from '#libs/domain/revisions/state';
import { shortTime } from '#libs/wording/words';
import { type AsOf, asOfOption } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { namingOf } from '../../base/people.js';
import { chosenOrActive, draftArgument, placeOf } from './drafts.js';
import { commitOf, stateOf } from './revision-lines.js';

export function addRevisions(program: Command): void {
  agentCommand(program, 'revisions', "List an agent's revisions")
    .addOption(new Option('--state <state>', 'only those in this state').choices(RevisionState.options))
    .addOption(asOfOption())
    .action(connected(listRevisions));
}

export function addVersions(program: Command): void {
  agentCommand(program, 'versions', "List a revision's saved versions")
    .addArgument(draftArgument())
    .action(connected(listVersions));
}

async function listRevisions(
  context: Context,
  agent: string,
  options: AsOf & { state?: RevisionState },
): Promise<void> {
  const named = await namingOf(context.client);
  const { state, asOf } = options;
  const revisions = await collect((page) => context.client.listRevisions({ agent, state, asOf, ...page }));
  const lines = table(
    revisions,
    {
      revision: ({ number }) => number,
      state: stateOf,
      version: ({ version }) => version,
      created: ({ createdAt }) => shortTime(createdAt),
      by: ({ createdBy }) => named(createdBy),
      name: ({ name }) => name,
      commit: ({ provenance }) => commitOf(provenance),
    },
    `${agent} has no ${state} revisions.`,
  );
  context.report(revisions, lines);
}

async function listVersions({ client, report }: Context, agent: string, number?: number): Promise<void> {
  const named = await namingOf(client);
  const revision = await chosenOrActive(client, agent, number);
  const versions = await collect((page) => client.listVersions({ ...placeOf(revision), ...page }));
  const lines = table(
    versions,
    {
      version: ({ version }) => version,
      saved: ({ savedAt }) => shortTime(savedAt),
      by: ({ savedBy }) => named(savedBy),
      hash: ({ hash }) => hash.slice(0, 12),
      commit: ({ provenance }) => commitOf(provenance),
    },
    'No versions.',
  );
  report(versions, lines);
}
