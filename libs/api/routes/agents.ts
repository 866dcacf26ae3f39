import { z } from 'zod';
import { Name } from '#libs/configuration/names';
import { Mode, Settings } from '#libs/domain/agents/settings';
import {
  asOf,
  ifActive,
  named,
  pageOf,
  paging,
  ReadHash,
  replaces,
  RevisionNumber,
  SentConfiguration,
  ShortText,
  Timestamp,
} from '../fields.js';
import { route } from '../route.js';
import { recipientFields } from './notices.js';
import { armedGuard, GuardRequest } from './releases/guards.js';
import { ifEdits } from './revisions/revisions.js';
import { TriggerEffects } from './wiring.js';

export const Agent = named('Agent', {
  name: z.string(),
  title: z.string().nullable().describe("The active revision's."),
  activeRevision: z.int(),
  candidateRevision: z.int().nullable().describe('The one that a rollout gives a share of its runs.'),
  mode: Mode,
  paused: z.boolean(),
  settings: Settings,
  unenforced: z.array(z.string()).describe("The active revision's tools that bypass the gateway, and so dry run."),
  acknowledged: z.array(z.string()).describe('The destructive tools that it may call for real.'),
  runAs: z.string().nullable().describe('Whose credentials its tools use. Null means those of `createdBy`.'),
  stagingOf: z.string().nullable().describe('For a staging copy, the agent that it deploys to.'),
  createdBy: z.string(),
  createdAt: Timestamp,
});
export type Agent = z.infer<typeof Agent>;

export const agentRoutes = {
  createAgent: route('POST /agents', {
    summary: 'Create an agent, in dry run, with revision 1 active',
    body: { name: Name, config: SentConfiguration },
    answer: Agent,
    status: 201,
  }),
  listAgents: route('GET /agents', {
    summary: 'List the agents',
    description:
      "`tool` and `model` match names exactly, and a model anywhere in a list of them. A revision with no `tools` matches no tool, and an erased one matches no model. With `asOf`, each agent's `mode` says whether it wrote for real then.",
    query: {
      tool: ShortText.or(z.literal(''))
        .optional()
        .describe('Its active revision or its candidate lists this tool. Empty means any.'),
      model: ShortText.or(z.literal('')).optional().describe('The same, for a model.'),
      ...paging,
      ...asOf,
    },
    answer: pageOf(Agent),
  }),
  getAgent: route('GET /agents/{agent}', { summary: 'Read an agent', query: asOf, answer: Agent }),
  changeSettings: route('PATCH /agents/{agent}/settings', {
    summary: "Change an agent's settings, alert recipients and run-as member, all or none. What is left out stays",
    body: {
      ...Settings.partial().shape,
      ...recipientFields,
      runAs: Name.nullish().describe('Whose credentials its tools use. Null means those of its owner.'),
    },
    answer: Agent,
  }),
  pauseAgent: route('POST /agents/{agent}/pause', { summary: 'Start nothing but simulated test runs', answer: Agent }),
  resumeAgent: route('POST /agents/{agent}/resume', { summary: 'End a pause', answer: Agent }),
  stopAgent: route('POST /agents/{agent}/stop', {
    summary: 'Pause, interrupt every run in flight and hold their cases, in one commit',
    answer: Agent,
  }),
  promoteAgent: route('POST /agents/{agent}/promote', {
    summary: 'Go live',
    body: {
      revision: RevisionNumber.optional().describe(
        'Save your edits of this draft and activate it, in the same commit.',
      ),
      replaces,
      ifActive,
      guard: GuardRequest.optional(),
      hash: ReadHash.optional(),
      ifEdits,
    },
    answer: Agent.extend({ ...TriggerEffects.shape, guard: armedGuard }),
  }),
  returnToDryRun: route('POST /agents/{agent}/return-to-dry-run', {
    summary: 'Stop writing for real, at once',
    answer: Agent,
  }),
};
