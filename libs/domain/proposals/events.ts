import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

export const RoundOutcome = z.enum(['question', 'change', 'diagnosis', 'failure']);
export type RoundOutcome = z.infer<typeof RoundOutcome>;

const ofProposal = { proposal: z.string(), agent: z.string() };
const ofRound = { ...ofProposal, round: z.int() };
const base = z.int().describe('The active revision, from which the round works.');
const subject = 'proposal';

export const proposalEvents = {
  ProposalOpened: defineEvent({
    about: 'A conversation began about how to change an agent.',
    subject,
    data: { ...ofProposal, origin: z.string().optional().describe('The run that it starts from.') },
  }),
  ProposalRoundOpened: defineEvent({
    about: 'The actor gave an instruction, an answer or a request for changes.',
    subject,
    data: { ...ofRound, base },
    seals: { message: Seal, model: Seal.optional().describe('Missing for a finished change from outside.') },
  }),
  ProposalRoundClaimed: defineEvent({
    about: 'The reviser took up a round, in an internal run.',
    subject,
    data: { ...ofRound, base, run: z.string() },
  }),
  ProposalRoundEnded: defineEvent({
    about: 'A round came to a question, a checked change, a diagnosis that the agent is not at fault, or a failure.',
    subject,
    data: { ...ofRound, outcome: RoundOutcome, hash: z.string().optional().describe("A change's keyed hash.") },
    seals: { reply: Seal.optional(), config: Seal.optional() },
  }),
  ProposalStaged: defineEvent({
    about: "A round's change was saved in a draft.",
    subject,
    data: { ...ofRound, revision: z.int(), authors: z.array(z.string()).describe('They count as having saved it.') },
  }),
  ProposalApplied: defineEvent({
    about: "A round's change became the active revision.",
    subject,
    data: { ...ofRound, revision: z.int() },
  }),
  ProposalRestored: defineEvent({
    about: 'An applied proposal was taken back, by a rollback to this revision.',
    subject,
    data: { ...ofProposal, revision: z.int() },
  }),
  DiagnosisAccepted: defineEvent({
    about: 'The actor agreed that the agent is not at fault.',
    subject,
    data: ofProposal,
  }),
  ProposalDiscarded: defineEvent({ about: 'A proposal was given up. It stays in history.', subject, data: ofProposal }),
};
