import { z } from 'zod';
import { Name } from '#libs/configuration/names';
import { Configuration, ModelName } from '#libs/configuration/schema';
import { RoundOutcome } from '#libs/domain/proposals/events';
import { ProposalStatus } from '#libs/domain/proposals/state';
import {
  Action,
  asOf,
  Id,
  LongText,
  named,
  ordering,
  pageOf,
  paging,
  RevisionNumber,
  SentConfiguration,
  ShortText,
  Timestamp,
} from '../fields.js';
import { route } from '../route.js';
import { armedGuard, GuardRequest } from './releases/guards.js';
import { RolloutRequest, startedRollout } from './releases/rollouts.js';
import { difference } from './revisions/revisions.js';
import { TriedBefore } from './trials.js';
import { ReleasePreview, TriggerEffects } from './wiring.js';

const change = { config: Configuration.nullable().describe('The whole proposed configuration.'), ...difference };

export const ProposalRound = named('ProposalRound', {
  number: z.int(),
  by: z.string(),
  at: Timestamp,
  message: z.string().nullable().describe('The instruction, an answer, or a request for changes.'),
  model: z.string().nullable().describe('Null for a finished change from outside.'),
  base: z.int().describe('The revision that was active, from which the diff goes.'),
  runs: z.array(z.string()).describe("The reviser's internal runs."),
  outcome: RoundOutcome.nullable().describe('Null until the round ends.'),
  endedAt: Timestamp.nullable(),
  reply: z.string().nullable().describe("The question, the change's summary, the diagnosis, or why the round failed."),
  ...change,
});
export type ProposalRound = z.infer<typeof ProposalRound>;

export const ProposalSummary = named('ProposalSummary', {
  id: z.string(),
  agent: z.string(),
  run: z.string().nullable().describe('The run that it started from.'),
  status: ProposalStatus,
  open: z.boolean().describe('It is not yet applied, accepted or discarded.'),
  instruction: z.string().nullable(),
  round: z.int().describe('The number of its last round.'),
  base: z.int().describe('The revision that its last round was made from.'),
  sourceChanged: z.boolean().describe('It is open, and the active hash is no longer that of `base`.'),
  revision: z.int().nullable().describe('The draft that it was staged in, or the revision that it made active.'),
  draftHash: z.string().nullable().describe('The hash of that draft, if other text has been saved in it since.'),
  awaitingReview: z.boolean().describe('It is staged, and its draft needs an approval before it is applied.'),
  previous: z.int().nullable().describe('The revision that it replaced, to which a restore goes back.'),
  restorable: z.boolean().describe('It is applied, and its revision is still active.'),
  createdBy: z.string(),
  createdAt: Timestamp,
  decidedBy: z.string().nullable().describe('Who applied, accepted or discarded it.'),
  decidedAt: Timestamp.nullable(),
  restoredBy: z.string().nullable(),
  restoredAt: Timestamp.nullable(),
});
export type ProposalSummary = z.infer<typeof ProposalSummary>;

export const Proposal = ProposalSummary.extend({
  ...change,
  rounds: z.array(ProposalRound).describe("Oldest first. `config` and its diff, above, are the last round's."),
  actions: z.record(z.enum(['reply', 'retry', 'accept', 'discard', 'stage', 'apply', 'restore']), Action),
}).meta({ id: 'Proposal' });
export type Proposal = z.infer<typeof Proposal>;
export type ProposalContent = Omit<Proposal, 'actions'>;

const Message = LongText.regex(/\S/, 'Say what should change');
const model = ModelName.optional().describe("The authoring model, of a provider in the operator's file.");
const author = {
  model,
  config: SentConfiguration.optional().describe('A finished change, in place of a model.'),
  hash: ShortText.optional().describe('The active hash that `config` was made from. If it has moved: 409.'),
};
const opening = { body: { instruction: Message, ...author }, answer: Proposal, status: 201 } as const;
const SwitchedProposal = Proposal.extend(TriggerEffects.shape);
const round = RevisionNumber.optional().describe('The round that you read. A later one gets 409.');

export const proposalRoutes = {
  proposeFromRun: route('POST /runs/{run}/proposals', {
    summary: 'Propose a change from a run that completed, failed or waits for approval',
    ...opening,
  }),
  proposeForAgent: route('POST /agents/{agent}/proposals', {
    summary: 'Propose a change from the agent alone',
    ...opening,
  }),
  listProposals: route('GET /proposals', {
    summary: 'List proposals',
    query: {
      agent: Name.optional(),
      run: Id.optional().describe('The run that they started from.'),
      status: ProposalStatus.optional(),
      ...ordering,
      ...paging,
      ...asOf,
    },
    answer: pageOf(ProposalSummary),
  }),
  getProposal: route('GET /proposals/{proposal}', {
    summary: 'Read a proposal, with every round',
    description:
      'Its `status` says what can come next, and an open proposal can always be given up with `discard`.\n\n' +
      '- `working`: the reviser has the round.\n' +
      '- `asking`: it needs one decision, so `reply`.\n' +
      '- `proposed`: it has a checked change, with its diff and capability changes. You can `apply`, `stage` or ' +
      '`reply`.\n' +
      '- `staged`: that change is also in the draft `revision`. You can `apply` or `reply`.\n' +
      '- `diagnosed`: the agent is not at fault. You can `accept` or `reply`.\n' +
      '- `failed`: the model was down, looped, was cut off or made no sense. You can `retry` or `reply`, with ' +
      'another `model` if need be.\n' +
      '- `applied`: its change was made the active revision. You can `restore` while it still is.\n' +
      '- `restored`, `accepted` and `discarded`: it is closed.\n\n' +
      "It names its `run` and each round's internal `runs`. Those runs and its revision name their `proposal` " +
      'in turn.',
    query: asOf,
    answer: Proposal,
  }),
  replyToProposal: route('POST /proposals/{proposal}/reply', {
    summary: 'Answer a question, ask for changes, or have a diagnosis reconsidered. By default the same model goes on',
    body: { message: Message, ...author },
    answer: Proposal,
  }),
  retryProposal: route('POST /proposals/{proposal}/retry', {
    summary: 'Repeat a round that failed',
    body: { model },
    answer: Proposal,
  }),
  stageProposal: route('POST /proposals/{proposal}/stage', {
    summary: 'Save the proposed change in a draft, to test it',
    body: { round },
    answer: Proposal,
  }),
  applyProposal: route('POST /proposals/{proposal}/apply', {
    summary: 'Make the proposed change the active revision. Where review is required, it is staged until approved',
    description:
      'It is one commit. Send the `round` that you read, so that a later one is refused. With a rollout, the ' +
      'proposal stays staged until that ends. Where it only stages, it answers with `awaitingReview`.\n\n' +
      'If somebody has saved other text in the staged draft, the proposal has a `draftHash`. The command line ' +
      'and the console show that text, and apply it by sending that hash. Without the hash, or after another ' +
      '`stage`, the change is applied as it was proposed, in a new draft.',
    body: {
      round,
      draftHash: ShortText.optional().describe('Apply the staged draft as it stands, which you read with this hash.'),
      name: ShortText.optional(),
      description: LongText.optional(),
      guard: GuardRequest.optional(),
      rollout: RolloutRequest.optional(),
    },
    answer: SwitchedProposal.extend({ guard: armedGuard, rollout: startedRollout }),
  }),
  restoreProposal: route('POST /proposals/{proposal}/restore', {
    summary: 'Roll an applied proposal back, while its revision is still active',
    body: { reason: LongText.optional() },
    answer: SwitchedProposal,
  }),
  acceptDiagnosis: route('POST /proposals/{proposal}/accept', {
    summary: 'Agree that the agent is not at fault',
    answer: Proposal,
  }),
  discardProposal: route('POST /proposals/{proposal}/discard', {
    summary: 'Give up a proposal. It stays in history',
    answer: Proposal,
  }),
  previewApply: route('GET /proposals/{proposal}/apply', {
    summary: "Say what applying a proposal's change needs, and what it would switch off",
    query: { draftHash: ShortText.optional().describe('Preview the staged draft as it stands.'), ...asOf },
    answer: ReleasePreview.extend({
      ...TriedBefore.shape,
      draft: z
        .int()
        .nullable()
        .describe('The staged draft that it would activate. With none, a review makes it only stage.'),
    }),
  }),
  getProposalPrompt: route('GET /proposals/{proposal}/prompt', {
    summary: 'Write a prompt that hands the work to a coding agent',
    query: asOf,
    answer: z.object({ prompt: z.string() }),
  }),
};
