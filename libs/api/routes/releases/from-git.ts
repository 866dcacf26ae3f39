import { z } from 'zod';
import { FileResult } from '#libs/domain/releases/from-git';
import { asOf, named, pageOf, paging, replaces, SentConfiguration } from '../../fields.js';
import { route } from '../../route.js';
import { Agent } from '../agents.js';
import { note, Provenance, RevisionSummary } from '../revisions/revisions.js';
import { TriggerEffects } from '../wiring.js';
import { armedGuard, GuardRequest } from './guards.js';
import { RolloutRequest, startedRollout } from './rollouts.js';

export const FileAnswer = named('FileAnswer', {
  result: FileResult,
  awaitingReview: z.boolean().describe('An activation or a promotion was left undone, for want of an approval.'),
  agent: Agent,
  revision: RevisionSummary,
  unenforced: z.array(z.string()).describe("That revision's tools that bypass the gateway, and so dry run."),
  guard: armedGuard,
  rollout: startedRollout,
  ...TriggerEffects.shape,
});
export type FileAnswer = z.infer<typeof FileAnswer>;

export const gitRoutes = {
  pushAgentFile: route('POST /agents/{agent}/pushes', {
    summary: 'Create an agent or save a draft of it, as `revline push` does',
    description:
      'A configuration that equals the active revision changes nothing. Any other, older text included, is saved ' +
      'as a draft, unless an open draft equals it.\n\n' +
      'If it is the last one that was pushed and activated, and production has since left it, the push does ' +
      'nothing without `replaces`, so a pipeline that runs again cannot undo a rollback. A push with nothing to ' +
      'activate ignores `replaces`.',
    body: {
      config: SentConfiguration,
      activate: z.boolean().optional(),
      live: z.boolean().optional().describe('Activate, and promote too.'),
      replaces,
      guard: GuardRequest.optional(),
      rollout: RolloutRequest.optional(),
      provenance: Provenance.optional(),
      ...note,
    },
    answer: FileAnswer,
    status: 201,
  }),
  importCommit: route('POST /agents/{agent}/commits', {
    summary: "Take in one commit's version of an agent file, as `revline import` does, oldest first",
    body: {
      config: SentConfiguration,
      provenance: Provenance,
      import: z
        .uuid()
        .describe('The same for all commits of one import, so that a rollback passes over all but its last.'),
      guard: GuardRequest.optional(),
    },
    answer: FileAnswer,
    status: 201,
  }),
  listCommits: route('GET /agents/{agent}/commits', {
    summary: 'List the commits that were imported',
    query: { ...paging, ...asOf },
    answer: pageOf(z.object({ revision: z.int(), provenance: Provenance.nullable() })),
  }),
};
