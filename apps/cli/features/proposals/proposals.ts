import { type Command, Option } from 'commander';
import type { Proposal } from '#libs/api/routes/proposals';
import { ProposalStatus } from '#libs/domain/proposals/state';
import { positiveInteger, validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { latest, requireKnownAgent } from '../../base/lists.js';
import { details, table } from '../../base/output/table.js';
import { byAndWhen } from '../../base/output/words.js';
import { namingOf } from '../../base/people.js';
import { converse } from './conversation.js';
import { proposalStatus, roundLines, standingLines } from './proposal-lines.js';

const SHOWN_OF_AN_INSTRUCTION = 50;

interface Filters {
  run?: string;
  status?: ProposalStatus;
  limit: number;
}

export function addProposals(program: Command): void {
  const proposals = program.command('proposals').description('List proposals, show one, or settle one');
  clientCommand(proposals, 'list', 'List the latest proposals, oldest first (the default)', true)
    .argument('[agent]', "only this agent's", validName)
    .option('--run <id>', 'only those that started from this run')
    .addOption(new Option('--status <status>', 'only those with this status').choices(ProposalStatus.options))
    .option('-n, --limit <count>', 'how many', positiveInteger, 50)
    .action(connected(list));

  const onOne = (name: string, description: string): Command =>
    clientCommand(proposals, name, description).argument('<proposal>', 'its id');
  onOne('show', 'Show a proposal, with every round').action(connected(show));
  onOne('stage', 'Save its change in a draft, to test it').action(step('stageProposal'));
  onOne('accept', 'Agree with its diagnosis').action(step('acceptDiagnosis'));
  onOne('discard', 'Give it up').action(step('discardProposal'));
  onOne('retry', 'Repeat its failed round')
    .option('--model <provider:model>', 'with this model (default: the same)')
    .action(connected(retry));
  onOne('prompt', 'Print a prompt that hands the work to a coding agent').action(connected(prompt));
}

function step(
  operation: 'stageProposal' | 'acceptDiagnosis' | 'discardProposal',
): ReturnType<typeof connected<[string]>> {
  return connected(async ({ client, report }, proposal: string) => {
    const after: Proposal = await client[operation]({ proposal });
    report(after, standingLines(after));
  });
}

async function list(
  { client, report }: Context,
  agent: string | undefined,
  { run, status, limit }: Filters,
): Promise<void> {
  const named = await namingOf(client);
  const { items: listed, warnIfCut } = await latest(
    (page) => client.listProposals({ agent, run, status, order: 'desc', ...page }),
    limit,
  );
  if (listed.length === 0) await requireKnownAgent(client, agent);
  const lines = table(
    listed,
    {
      proposal: ({ id }) => id,
      agent: (each) => each.agent,
      status: proposalStatus,
      revision: ({ revision }) => revision,
      opened: ({ createdBy, createdAt }) => byAndWhen(named(createdBy), createdAt),
      instruction: ({ instruction }) => instruction?.split('\n')[0]?.slice(0, SHOWN_OF_AN_INSTRUCTION).toWellFormed(),
    },
    'No proposals.',
  );
  report(listed, lines);
  warnIfCut();
}

async function show({ client, report }: Context, id: string): Promise<void> {
  const named = await namingOf(client);
  const proposal = await client.getProposal({ proposal: id });
  report(proposal, [
    ...details({
      'From run': proposal.run,
      'Made from': `revision ${proposal.base}`,
      Opened: byAndWhen(named(proposal.createdBy), proposal.createdAt),
      Decided: byAndWhen(named(proposal.decidedBy), proposal.decidedAt),
      Restored: byAndWhen(named(proposal.restoredBy), proposal.restoredAt),
    }),
    ...proposal.rounds.flatMap((round) => roundLines(round, named)),
    '',
    ...standingLines(proposal),
  ]);
}

async function retry(context: Context, proposal: string, { model }: { model?: string }): Promise<void> {
  await converse(context, await context.client.retryProposal({ proposal, model }));
}

async function prompt({ client, report }: Context, proposal: string): Promise<void> {
  const answer = await client.getProposalPrompt({ proposal });
  report(answer, answer.prompt.trimEnd().split(/\r?\n/));
}
