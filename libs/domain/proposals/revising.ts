import type { Candidate } from '#libs/configuration/candidate';
import type { Context, Decision } from '../kernel/decision.js';
import { activeRevision } from '../revisions/state.js';
import { end } from '../runs/ending.js';
import { findRun, isOpen } from '../runs/state.js';
import type { RoundOutcome } from './events.js';
import { findProposal, lastRound, type Proposal } from './state.js';

/** After a crash the round waits for about this long, until its run is found to be lost. */
export const REVISER_LEASE_SECONDS = 15;

/** A round that keeps losing its node may be the cause. */
const MOST_RUNS = 3;

export interface RoundResult {
  outcome: RoundOutcome;
  reply: string;
  candidate?: Candidate;
}

/**
 * Returns the internal run in which this node is to work on the round, if it is. The run starts in the commit that
 * requests it, so no worker ever sees it wait, and neither a pause nor the concurrency limit holds it.
 */
export function* claimRound(context: Context, id: string): Decision<string | undefined> {
  const { state } = context;
  const proposal = findProposal(state, id);
  const round = lastRound(proposal);
  const before = round.runs.map((run) => findRun(state, run));
  if (proposal.status !== 'working' || before.some(isOpen)) return undefined;
  const wasInterrupted = before.at(-1)?.status === 'interrupted';
  if (wasInterrupted || before.length >= MOST_RUNS) {
    const reply = wasInterrupted ? "The reviser's run was interrupted." : 'The server kept stopping during this round.';
    yield* recordResult(context, proposal, { outcome: 'failure', reply });
    return undefined;
  }
  const { agent, number: revision, version, hash } = activeRevision(state, proposal.agent);
  const started = { run: context.newId(), agent, source: 'internal' } as const;
  yield { type: 'RunRequested', data: { ...started, proposal: id } };
  yield {
    type: 'RunStarted',
    data: { ...started, revision, version, hash, mode: 'dry-run', leaseSeconds: REVISER_LEASE_SECONDS },
  };
  yield {
    type: 'ProposalRoundClaimed',
    data: { proposal: id, agent, round: round.number, base: revision, run: started.run },
  };
  return started.run;
}

/** A result counts only while its run is open. Without one the run is given up, and the round is owed again. */
export function* finishRound(context: Context, id: string, runId: string, result: RoundResult | undefined): Decision {
  const run = findRun(context.state, runId);
  if (!isOpen(run)) return;
  if (!result) return yield* end(context, run, { outcome: 'failed', reason: 'worker-lost' });
  yield* recordResult(context, findProposal(context.state, id), result);
  yield* end(context, run, { outcome: result.outcome === 'failure' ? 'failed' : 'completed' });
}

function* recordResult(
  { seal }: Context,
  { id, agent, rounds }: Proposal,
  { outcome, reply, candidate }: RoundResult,
): Decision {
  yield {
    type: 'ProposalRoundEnded',
    data: { proposal: id, agent, round: rounds.length, outcome, hash: candidate?.hash },
    seals: { reply: seal(reply.toWellFormed()), config: candidate && seal(candidate.config) },
  };
}
