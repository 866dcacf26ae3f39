import { z } from 'zod';
import { notFound, type Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, table } from '../kernel/state.js';
import type { Outbox } from '../outbox/state.js';
import { activeRevision, findRevision } from '../revisions/state.js';
import type { RoundOutcome } from './events.js';

export const REVISER = '@reviser';

export const OPEN = ['working', 'asking', 'proposed', 'staged', 'diagnosed', 'failed'] as const;
export const ProposalStatus = z.enum([...OPEN, 'applied', 'restored', 'accepted', 'discarded']);
export type ProposalStatus = z.infer<typeof ProposalStatus>;

/** What a member said, and what came of it. */
export interface Round {
  number: number;
  by: string;
  at: string;
  message: Seal;
  model?: Seal;
  /** The revision that was active. */
  base: number;
  /** The reviser's internal runs. There is more than one only after a node was lost. */
  runs: string[];
  end?: { outcome: RoundOutcome; at: string; reply?: Seal; config?: Seal; hash?: string };
}

export interface Signed {
  by: string;
  at: string;
}

export interface Proposal {
  id: string;
  agent: string;
  origin?: string;
  status: ProposalStatus;
  created: Signed;
  rounds: Round[];
  /** The revision that it was last saved in, and what was saved there. */
  staged?: { revision: number; hash: string };
  /** The revision that it replaced, once applied. */
  previous?: number;
  /** Applied, accepted or discarded. */
  decided?: Signed;
  restored?: Signed;
}

export const proposals = table<[id: string], Proposal>('proposals');
/** The proposals whose last round waits for the reviser. */
export const roundOutbox: Outbox = table('round_outbox');
export const latestProposalOfRun = table<[run: string], string>('latest_proposal_of_run');
export const proposalOfDraft = table<[agent: string, revision: number], string>('proposal_of_draft');

export function noSuchProposal(id: string): Refusal {
  return notFound(`proposal ${id}`);
}

export function findProposal(state: RecordReader, id: string): Proposal {
  const proposal = state.get(proposals, [id]);
  if (!proposal) throw noSuchProposal(id);
  return proposal;
}

export function isUndecided({ decided }: Proposal): boolean {
  return decided === undefined;
}

export function lastRound({ id, rounds }: Proposal): Round {
  const round = rounds.at(-1);
  if (!round) throw new Error(`Proposal ${id} was opened without a round`);
  return round;
}

/** The active hash is no longer the one that its last round was made from. */
export function hasSourceChanged(state: RecordReader, proposal: Proposal): boolean {
  const { agent } = proposal;
  return findRevision(state, agent, lastRound(proposal).base).hash !== activeRevision(state, agent).hash;
}
