import type { Candidate } from '#libs/configuration/candidate';
import { LIMITS } from '#libs/configuration/limits';
import { findAgent } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import type { RecordReader } from '../kernel/state.js';
import { requireSound } from '../revisions/save-checks.js';
import { activeRevision } from '../revisions/state.js';
import { end } from '../runs/ending.js';
import { findRun, isOpen, type Run } from '../runs/state.js';
import {
  findProposal,
  isUndecided,
  lastRound,
  latestProposalOfRun,
  OPEN,
  type Proposal,
  type ProposalStatus,
} from './state.js';

/** Who answers a round: a model, or the member with a finished change. By default the model that answered last. */
export interface Author {
  model?: string;
  candidate?: Candidate;
  /** The active hash from which the finished change was made. */
  hash?: string;
}

/** Returns the proposal's id. */
export function* openProposal(
  context: Context,
  from: { agent: string } | { run: string },
  instruction: string,
  author: Author,
): Decision<string> {
  const { state } = context;
  const agent = 'run' in from ? revisable(state, from.run).agent : findAgent(state, from.agent).name;
  const proposal = context.newId();
  yield { type: 'ProposalOpened', data: { proposal, agent, origin: 'run' in from ? from.run : undefined } };
  yield* openRound(context, findProposal(state, proposal), context.seal(instruction), author);
  return proposal;
}

export function requireRevisable({ id, source, status }: Run): void {
  if (source !== 'internal' && ['completed', 'failed', 'awaiting-approval'].includes(status)) return;
  throw new Refusal(
    'run-not-revisable',
    `Run ${id} is ${source === 'internal' ? 'internal' : status}. Start from a run that completed, failed or waits for approval, or from the agent alone.`,
  );
}

function revisable(state: RecordReader, id: string): Run {
  const run = findRun(state, id);
  requireRevisable(run);
  const latest = state.get(latestProposalOfRun, [id]);
  if (latest === undefined || !isUndecided(findProposal(state, latest))) return run;
  throw new Refusal('proposal-open', `Run ${id} has the open proposal ${latest}. Go on with that one, or discard it.`, {
    proposal: latest,
  });
}

/** Answers a question, asks for changes, or has a diagnosis reconsidered. */
export function* reply(context: Context, id: string, message: string, author: Author): Decision {
  const proposal = findProposal(context.state, id);
  requireStatusFor('reply', proposal);
  yield* openRound(context, proposal, context.seal(message), author);
}

export function* retry(context: Context, id: string, model: string | undefined): Decision {
  const proposal = findProposal(context.state, id);
  if (proposal.status === 'working') return;
  requireStatusFor('retry', proposal);
  const { message } = lastRound(proposal);
  if (isErased(context.state, message))
    throw new Refusal('content-erased', 'The message of the failed round was erased. Reply with a new one.');
  yield* openRound(context, proposal, message, { model });
}

function* openRound(context: Context, proposal: Proposal, message: Seal, author: Author): Decision {
  const { state, seal } = context;
  const { id, agent, rounds } = proposal;
  if (rounds.length >= LIMITS.proposalRounds)
    throw new Refusal('invalid', `A proposal has at most ${LIMITS.proposalRounds} rounds. Start a new one.`);
  const active = activeRevision(state, agent);
  const round = { proposal: id, agent, round: rounds.length + 1 };
  const { candidate, hash = active.hash } = author;
  if (hash !== active.hash) throw sourceChanged(state, agent);
  const model = candidate ? undefined : author.model ? seal(author.model) : lastModel(state, proposal);
  yield { type: 'ProposalRoundOpened', data: { ...round, base: active.number }, seals: { message, model } };
  if (!candidate) return;

  requireSound(state, candidate);
  if (candidate.hash === active.hash)
    throw new Refusal('invalid', 'config: It equals the active revision, so there is nothing to propose.');
  yield {
    type: 'ProposalRoundEnded',
    data: { ...round, outcome: 'change', hash: candidate.hash },
    seals: { config: seal(candidate.config) },
  };
}

function lastModel(state: RecordReader, { rounds }: Proposal): Seal {
  const model = rounds.findLast((round) => round.model)?.model;
  if (model && !isErased(state, model)) return model;
  throw new Refusal('invalid', 'Send `model`, as "provider:model", or a finished change as `config`.');
}

export function* acceptDiagnosis({ state }: Context, id: string): Decision {
  const proposal = findProposal(state, id);
  if (proposal.status === 'accepted') return;
  requireStatusFor('accept', proposal);
  yield { type: 'DiagnosisAccepted', data: { proposal: id, agent: proposal.agent } };
}

/** A draft that it was staged in stays, since somebody may be working on it. */
export function* discard(context: Context, id: string): Decision {
  const proposal = findProposal(context.state, id);
  if (proposal.status === 'discarded') return;
  requireStatusFor('discard', proposal);
  yield { type: 'ProposalDiscarded', data: { proposal: id, agent: proposal.agent } };
  for (const run of lastRound(proposal).runs.map((run) => findRun(context.state, run)))
    if (isOpen(run)) yield* end(context, run, { outcome: 'interrupted' });
}

const NEXT_STEP: Record<ProposalStatus, string> = {
  working: 'Wait for the reviser, or discard it.',
  asking: 'Answer its question with a reply.',
  proposed: 'Apply it, stage it, ask for changes with a reply, or discard it.',
  staged: 'Apply it, ask for changes with a reply, or discard it.',
  diagnosed: 'Accept the diagnosis, or have it reconsidered with a reply.',
  failed: 'Retry it, reply, or discard it.',
  applied: 'Restore it, or start a new proposal.',
  restored: 'Start a new proposal.',
  accepted: 'Start a new proposal.',
  discarded: 'Start a new proposal.',
};

/** The statuses in which each thing can be done, and the words that complete "so it cannot …". */
const NEEDS = {
  reply: [['asking', 'proposed', 'staged', 'diagnosed', 'failed'], 'take a reply'],
  retry: [['failed'], 'be retried'],
  accept: [['diagnosed'], 'be accepted'],
  discard: [OPEN, 'be discarded'],
  stage: [['proposed', 'staged'], 'be staged or applied'],
  restore: [['applied'], 'be restored'],
} as const;

export function requireStatusFor(action: keyof typeof NEEDS, { id, status }: Proposal): void {
  const [statuses, words] = NEEDS[action];
  if (statuses.some((each) => each === status)) return;
  throw new Refusal(
    'proposal-status',
    `The status of proposal ${id} is "${status}", so it cannot ${words}. ${NEXT_STEP[status]}`,
  );
}

export function sourceChanged(state: RecordReader, agent: string): Refusal {
  const { number, activation } = activeRevision(state, agent);
  return new Refusal(
    'source-changed',
    `${activation?.by} has made revision ${number} of "${agent}" active since this change was made, and it would overwrite that work. Have the change made again from revision ${number}.`,
    { activeRevision: number },
  );
}
