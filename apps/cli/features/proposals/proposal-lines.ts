import type { Proposal, ProposalRound, ProposalSummary } from '#libs/api/routes/proposals';
import { differenceLines } from '../../base/output/difference.js';
import { section, valueLines } from '../../base/output/sections.js';
import { yellow } from '../../base/output/style.js';
import { next } from '../../base/output/words.js';
import type { Naming } from '../../base/people.js';

const OUTCOME_TITLES = {
  question: 'The reviser asks',
  change: 'Proposed change',
  diagnosis: 'The agent is not at fault',
  failure: 'The round failed',
};

export function proposalStatus({ status, sourceChanged, awaitingReview }: ProposalSummary): string {
  if (sourceChanged && ['proposed', 'staged'].includes(status)) return `${status}, but the agent has changed since`;
  return awaitingReview ? `${status}, awaiting review` : status;
}

export function outcomeLines(round: ProposalRound): string[] {
  if (round.outcome === null) return [];
  const difference = round.outcome === 'change' ? differenceLines(round) : [];
  const reply = valueLines(round.reply);
  const gap = reply.length > 0 && difference.length > 0 ? [''] : [];
  return section(OUTCOME_TITLES[round.outcome], [...reply, ...gap, ...difference]);
}

export function roundLines(round: ProposalRound, named: Naming): string[] {
  const title = `Round ${round.number}: ${named(round.by)}${round.model ? `, to ${round.model}` : ''}`;
  return [...section(title, valueLines(round.message ?? '(erased)')), ...outcomeLines(round)];
}

function nextCommands({ id, agent, run, status, revision, ...flags }: Proposal): string[] {
  const reply = `revise --proposal ${id} -m TEXT`;
  if (flags.sourceChanged && status !== 'working') return [reply];
  if (flags.awaitingReview) return [`approve ${agent} ${revision}`, `apply ${id}`];
  switch (status) {
    case 'working':
      return [`revise --proposal ${id}`];
    case 'asking':
      return [reply];
    case 'proposed':
      return [`proposals stage ${id}`, `apply ${id}`];
    case 'staged':
      return [`try ${agent} ${revision}${run ? ` --run ${run}` : ''}`, `apply ${id}`];
    case 'diagnosed':
      return [`proposals accept ${id}`, `proposals prompt ${id}`];
    case 'failed':
      return [`proposals retry ${id}`];
    case 'applied':
      return flags.restorable ? [`restore ${id}`] : [];
    case 'restored':
    case 'accepted':
    case 'discarded':
      return [];
  }
}

/** Where it stands, and what to do next. */
export function standingLines(proposal: Proposal): string[] {
  const { id, agent, status, revision, previous } = proposal;
  const places: Partial<Record<Proposal['status'], string>> = {
    staged: ` It is draft ${revision}.`,
    applied: ` Revision ${revision} took the place of ${previous}.`,
    restored: ` It went back from revision ${revision} to ${previous}.`,
  };
  const line = `Proposal ${id} for ${agent}: ${proposalStatus(proposal)}.${places[status] ?? ''}`;
  const commands = nextCommands(proposal);
  return [proposal.sourceChanged ? yellow(line) : line, ...(commands.length > 0 ? [next(...commands)] : [])];
}
