import { z } from 'zod';
import { FieldChange } from '#libs/configuration/diff';
import { asOf, ifActive, LongText, named, pageOf, paging, ReadHash, replaces, RevisionNumber } from '../../fields.js';
import { PastRollback } from '../../problem.js';
import { route } from '../../route.js';
import { RevisionFigures } from '../evaluations.js';
import { difference, note, Revision, SwitchedRevision } from '../revisions/revisions.js';
import { TriedBefore } from '../trials.js';
import { WiringPreview } from '../wiring.js';
import { GuardRequest } from './guards.js';

export const Preview = named('Preview', {
  revision: z.int(),
  replaces: z.int().describe('The active revision.'),
  rollback: z.boolean(),
  rolledBack: PastRollback.nullable().describe('The rollback that led to the active revision, if one did.'),
  rollingOut: z.int().nullable().describe('The candidate of a running rollout, which an activation would end.'),
  ...difference,
  name: z.string().describe('Suggested.'),
  description: z.string().describe('Suggested.'),
  outdated: z.boolean(),
  undoes: z.array(FieldChange).nullable().describe('For an outdated draft, what changed in production since its fork.'),
  reviewRequired: z.boolean(),
  ...TriedBefore.shape,
  unacknowledged: z.array(z.string()).describe('Its destructive tools that nobody has acknowledged for the agent.'),
  runsInFlight: z
    .array(z.object({ id: z.string(), revision: z.int() }))
    .describe('They keep their revision. At most 1,000 are listed.'),
  waitingRuns: z.int().describe('They will start on the new revision.'),
  ...WiringPreview.shape,
});
export type Preview = z.infer<typeof Preview>;

export const RollbackTarget = named('RollbackTarget', {
  revision: z.int(),
  name: z.string().nullable(),
  standing: z
    .enum(['active', 'known-good', 'erased', 'rolled-back', 'inactive'])
    .describe(
      '"known-good" is the default target. "rolled-back" was left by a rollback. "erased" cannot be returned to.',
    ),
  figures: RevisionFigures.describe('Of all its production runs.'),
});
export type RollbackTarget = z.infer<typeof RollbackTarget>;

export const activationRoutes = {
  previewActivation: route('GET /agents/{agent}/revisions/{revision}/preview', {
    summary: 'Say what activating a revision would do',
    description:
      'It gives the diff, the runs that stay on the old revision, and the capability changes. Each of those has ' +
      'an `effect`:\n\n' +
      '- `narrowing`: a tool, queue, file or skill is removed, a gate is added, or a limit (`maxOutputTokens` ' +
      'too) is set or lowered.\n' +
      '- `breaking`: a variable becomes required.\n' +
      '- `neither`: a list is reordered, a gate goes with its tool, or variables or parameters change in ' +
      'another way.\n' +
      '- `widening`: those lists and limits change in another way, or the model or a key of `extra` changes.',
    query: {
      replaces,
      check: z
        .literal('outdated')
        .optional()
        .describe('Refuse an outdated draft as its activation with the same `replaces` would.'),
      ...asOf,
    },
    answer: Preview,
  }),
  approveRevision: route('POST /agents/{agent}/revisions/{revision}/approve', {
    summary: 'Approve the exact configuration that you read',
    body: { hash: ReadHash },
    answer: Revision,
  }),
  activateRevision: route('POST /agents/{agent}/revisions/{revision}/activate', {
    summary: 'Make a revision the active one. On an inactive revision this is a rollback',
    description:
      'Two fields protect you from a colleague who acts at the same time. Both get 409 `active-changed` if N is ' +
      'not active.\n\n' +
      '- `ifActive: N` says only that N is what you saw. Promoting, rebasing and rolling back take it too.\n' +
      "- `replaces: N` says that you mean to replace N, even if that undoes somebody's change. It lifts the " +
      'refusals `draft-outdated`, `production-moved` and, unless a rollout was just stopped, `just-rolled-back`.',
    body: { ...note, replaces, ifActive, hash: ReadHash.optional(), guard: GuardRequest.optional() },
    answer: SwitchedRevision,
  }),
  getKnownGood: route('GET /agents/{agent}/known-good', {
    summary: 'Read the revision that a rollback without a target would go to',
    query: asOf,
    answer: Revision,
  }),
  listRollbackTargets: route('GET /agents/{agent}/rollback', {
    summary: 'List the revisions that have been active, newest first, with how each fared',
    query: { ...paging, ...asOf },
    answer: pageOf(RollbackTarget),
  }),
  rollBack: route('POST /agents/{agent}/rollback', {
    summary: 'Go back to an earlier revision. During a rollout, with no target, stop it',
    body: {
      to: RevisionNumber.optional().describe('The last known-good revision by default.'),
      replaces,
      ifActive,
      reason: LongText.optional(),
    },
    answer: SwitchedRevision,
  }),
};
