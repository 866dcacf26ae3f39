import type { Fold } from '../kernel/fold.js';
import { recorded, type Records, update } from '../kernel/state.js';
import { noteClaim, noteFailure, owe, settle } from '../outbox/state.js';
import { revisions } from '../revisions/state.js';
import { runs } from '../runs/state.js';
import type { proposalEvents, RoundOutcome } from './events.js';
import {
  lastRound,
  latestProposalOfRun,
  proposalOfDraft,
  proposals,
  type ProposalStatus,
  type Round,
  roundOutbox,
} from './state.js';

const STATUS_AFTER: Record<RoundOutcome, ProposalStatus> = {
  question: 'asking',
  change: 'proposed',
  diagnosis: 'diagnosed',
  failure: 'failed',
};

function changeRound(state: Records, id: string, change: (round: Round) => Partial<Round>): void {
  const proposal = recorded(state, proposals, [id]);
  const round = lastRound(proposal);
  update(state, proposals, [id], { rounds: proposal.rounds.with(-1, { ...round, ...change(round) }) });
}

export const proposalFold: Fold<keyof typeof proposalEvents> = {
  ProposalOpened(state, { data: { proposal: id, agent, origin }, actor: by, time: at }) {
    state.put(proposals, [id], { id, agent, origin, status: 'working', created: { by, at }, rounds: [] });
    if (origin) state.put(latestProposalOfRun, [origin], id);
  },
  ProposalRoundOpened(state, { data: { proposal, round: number, base }, seals, actor: by, time: at }) {
    const { rounds } = recorded(state, proposals, [proposal]);
    const round = { number, by, at, ...seals, base, runs: [] };
    update(state, proposals, [proposal], { status: 'working', rounds: [...rounds, round] });
  },
  ProposalRoundClaimed: (state, { data: { proposal, base, run } }) =>
    changeRound(state, proposal, (round) => ({ base, runs: [...round.runs, run] })),
  ProposalRoundEnded(state, { data: { proposal, outcome, hash }, seals, time: at }) {
    changeRound(state, proposal, () => ({ end: { outcome, at, hash, ...seals } }));
    update(state, proposals, [proposal], { status: STATUS_AFTER[outcome] });
  },
  ProposalStaged(state, { data: { proposal, agent, revision } }) {
    const hash = lastRound(recorded(state, proposals, [proposal])).end?.hash ?? '';
    update(state, proposals, [proposal], { status: 'staged', staged: { revision, hash } });
    state.put(proposalOfDraft, [agent, revision], proposal);
  },
  // Its draft can also be activated, or promoted, like any other.
  RevisionActivated(state, { data: { agent, revision, hash, previous }, actor: by, time: at }) {
    const id = state.get(proposalOfDraft, [agent, revision]);
    if (id === undefined) return;
    const { status, staged } = recorded(state, proposals, [id]);
    if (status !== 'staged' || staged?.revision !== revision) return;
    update(state, proposals, [id], { previous: previous ?? undefined });
    if (staged.hash === hash) update(state, proposals, [id], { status: 'applied', decided: { by, at } });
  },
  ProposalApplied: (state, { data, actor: by, time: at }) =>
    update(state, proposals, [data.proposal], { status: 'applied', decided: { by, at } }),
  ProposalRestored: (state, { data, actor: by, time: at }) =>
    update(state, proposals, [data.proposal], { status: 'restored', restored: { by, at } }),
  DiagnosisAccepted: (state, { data, actor: by, time: at }) =>
    update(state, proposals, [data.proposal], { status: 'accepted', decided: { by, at } }),
  ProposalDiscarded: (state, { data, actor: by, time: at }) =>
    update(state, proposals, [data.proposal], { status: 'discarded', decided: { by, at } }),
};

/** It runs beside the fold of revisions. */
export const proposedRevisionFold: Fold = {
  ProposalStaged(state, { data: { proposal, agent, revision, authors } }) {
    const savedBy = [...new Set([...recorded(state, revisions, [agent, revision]).savedBy, ...authors])];
    update(state, revisions, [agent, revision], { proposal, savedBy });
  },
};

/** While the reviser works, its run's lease is what is watched. If that run ends first, the round is due again. */
export const roundOutboxFold: Fold = {
  ProposalRoundOpened(state, event) {
    if (event.seals.model) owe(state, roundOutbox, event.data.proposal, event);
  },
  ProposalRoundClaimed: (state, { data }) => noteClaim(state, roundOutbox, data.proposal, null),
  ProposalRoundEnded: (state, { data }) => settle(state, roundOutbox, data.proposal),
  ProposalDiscarded: (state, { data }) => settle(state, roundOutbox, data.proposal),
  RunFinished(state, { data, time, clock = time }) {
    const { proposal } = recorded(state, runs, [data.run]);
    if (proposal) noteFailure(state, roundOutbox, proposal, clock);
  },
};
