import type * as api from '#libs/api/routes/proposals';
import type { Configuration } from '#libs/configuration/schema';
import type { Caller } from '#libs/domain/access/caller';
import { findAgent } from '#libs/domain/agents/state';
import { type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { proposalActions } from '#libs/domain/proposals/actions';
import { changedDraft } from '#libs/domain/proposals/applying';
import { hasSourceChanged, isUndecided, lastRound, type Proposal, type Round } from '#libs/domain/proposals/state';
import { needsReview } from '#libs/domain/releases/activation';
import { difference, differenceAmong } from '#libs/domain/revisions/difference';
import { findRevision } from '#libs/domain/revisions/state';

function presentChange(
  state: RecordReader,
  agent: string,
  { base, end }: Round,
  compare = difference,
): SealableFields<Pick<api.ProposalRound, 'config' | 'diff' | 'capabilityChanges'>> {
  const config = end?.config;
  if (!config) return { config: null, diff: null, capabilityChanges: null };
  return { config: sealed<Configuration>(config), ...compare(findRevision(state, agent, base), { config }) };
}

export function presentRound(
  state: RecordReader,
  { agent, rounds }: Proposal,
  round: Round,
): SealableFields<api.ProposalRound> {
  const { number, by, at, base, runs, end } = round;
  return {
    number,
    by,
    at,
    message: sealed<string>(round.message),
    model: sealed<string>(round.model),
    base,
    runs,
    outcome: end?.outcome ?? null,
    endedAt: end?.at ?? null,
    reply: sealed<string>(end?.reply),
    ...presentChange(state, agent, round, (before, after) => differenceAmong(rounds.length, before, after)),
  };
}

export function presentProposalSummary(state: RecordReader, proposal: Proposal): SealableFields<api.ProposalSummary> {
  const { id, agent, status, created, staged, decided, restored } = proposal;
  const { number, base } = lastRound(proposal);
  return {
    id,
    agent,
    run: proposal.origin ?? null,
    status,
    open: isUndecided(proposal),
    instruction: sealed<string>(proposal.rounds[0]?.message),
    round: number,
    base,
    sourceChanged: isUndecided(proposal) && hasSourceChanged(state, proposal),
    revision: staged?.revision ?? null,
    draftHash: changedDraft(state, proposal)?.hash ?? null,
    awaitingReview: status === 'staged' && !!staged && needsReview(state, findRevision(state, agent, staged.revision)),
    previous: status === 'applied' || status === 'restored' ? (proposal.previous ?? null) : null,
    restorable: status === 'applied' && findAgent(state, agent).activeRevision === staged?.revision,
    createdBy: created.by,
    createdAt: created.at,
    decidedBy: decided?.by ?? null,
    decidedAt: decided?.at ?? null,
    restoredBy: restored?.by ?? null,
    restoredAt: restored?.at ?? null,
  };
}

export function presentProposal(state: RecordReader, proposal: Proposal): SealableFields<api.ProposalContent> {
  return {
    ...presentProposalSummary(state, proposal),
    ...presentChange(state, proposal.agent, lastRound(proposal)),
    rounds: proposal.rounds.map((round) => presentRound(state, proposal, round)),
  };
}

export function presentProposalTo(
  caller: Caller,
  state: RecordReader,
  proposal: Proposal,
): SealableFields<api.Proposal> {
  return { ...presentProposal(state, proposal), actions: proposalActions(state, caller, proposal) };
}
