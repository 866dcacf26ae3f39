import type { Candidate } from '#libs/configuration/candidate';
import type { Context, Decision } from '../kernel/decision.js';
import type { RetryPolicy } from '../outbox/decisions.js';
import { activeRevision } from '../revisions/state.js';
import { end } from '../runs/ending.js';
import { findRun, isOpen } from '../runs/state.js';
import type { RoundOutcome } from './events.js';
import { findProposal, lastRound, type Proposal, roundOutbox } from './state.js';

/** After a crash the round waits for about this long, until its run is found to be lost. */
export const REVISER_LEASE_SECONDS = 15;

export interface RoundResult {
  outcome: RoundOutcome;
  reply: string;
  candidate?: Candidate;
}

/** A round is claimed with an internal run. One that keeps losing its node may be the cause. */
export const REVISING: RetryPolicy<{ id: string; run: string }> = {
  outbox: roundOutbox,
  mostAttempts: 3,
  // The run starts in the commit that requests it, so neither a worker, a pause nor the concurrency limit sees it wait.
  *claim({ state, newId }, id) {
    const { agent, rounds } = findProposal(state, id);
    const { number: revision, version, hash } = activeRevision(state, agent);
    const run = newId();
    const started = { run, agent, source: 'internal' } as const;
    yield { type: 'RunRequested', data: { ...started, proposal: id } };
    yield {
      type: 'RunStarted',
      data: { ...started, revision, version, hash, mode: 'dry-run', leaseSeconds: REVISER_LEASE_SECONDS },
    };
    yield { type: 'ProposalRoundClaimed', data: { proposal: id, agent, round: rounds.length, base: revision, run } };
    return { id, run };
  },
  isCalledOff: (state, id) =>
    lastRound(findProposal(state, id)).runs.some((run) => findRun(state, run).status === 'interrupted'),
  giveUp(context, id, isCalledOff) {
    const reply = isCalledOff ? "The reviser's run was interrupted." : 'The server kept stopping during this round.';
    return recordResult(context, findProposal(context.state, id), { outcome: 'failure', reply });
  },
};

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
