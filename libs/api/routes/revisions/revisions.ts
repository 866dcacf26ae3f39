import { z } from 'zod';
import { CapabilityChange } from '#libs/configuration/capabilities';
import { FieldChange } from '#libs/configuration/diff';
import { LIMITS } from '#libs/configuration/limits';
import { Side } from '#libs/configuration/merge';
import { Name } from '#libs/configuration/names';
import { Configuration, JsonObject } from '#libs/configuration/schema';
import { RevisionState } from '#libs/domain/revisions/state';
import {
  asOf,
  bounded,
  ifActive,
  LongText,
  named,
  ordering,
  pageOf,
  paging,
  ReadHash,
  replaces,
  RevisionNumber,
  SentConfiguration,
  ShortText,
  Time,
  Timestamp,
} from '../../fields.js';
import { route } from '../../route.js';
import { armedGuard, GuardRequest } from '../releases/guards.js';
import { TriedBefore } from '../trials.js';
import { TriggerEffects } from '../wiring.js';

export const Provenance = z
  .strictObject({
    commit: z.string().regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/, 'Expected a full git commit id'),
    date: Time,
    subject: LongText,
    path: LongText.optional(),
    dirty: z.boolean().optional().describe('The file differed from that commit.'),
  })
  .meta({ id: 'Provenance' });
export type Provenance = z.infer<typeof Provenance>;

const config = Configuration.nullable().describe('Null once erased.');

export const RevisionSummary = named('RevisionSummary', {
  agent: z.string(),
  number: z.int(),
  state: RevisionState,
  abandoned: z.boolean(),
  open: z.boolean().describe('A draft that is not abandoned. Any other revision is frozen.'),
  outdated: z.boolean().describe('A draft that builds on another revision than the active one. A rebase mends that.'),
  version: z.int(),
  hash: z.string(),
  name: z.string().nullable(),
  description: z.string().nullable(),
  provenance: Provenance.nullable(),
  forkedFrom: z.int().nullable(),
  deployedFrom: z.object({ copy: z.string(), revision: z.int() }).nullable(),
  proposal: z.string().nullable().describe('The proposal that was saved in it.'),
  createdBy: z.string(),
  createdAt: Timestamp,
  savedBy: z.array(z.string()),
  approvedBy: z.string().nullable(),
  approvedAt: Timestamp.nullable(),
  firstActivated: z.int().nullable().describe('The position at which it first became active, which orders a history.'),
  activatedBy: z.string().nullable().describe('Who last activated it, or rolled back to it.'),
  activatedAt: Timestamp.nullable(),
});
export type RevisionSummary = z.infer<typeof RevisionSummary>;

export const Revision = RevisionSummary.extend({
  config,
  unknownTools: z.array(z.string()).describe('No longer in the catalog. The gateway refuses them, and so does a save.'),
  unenforced: z.array(z.string()).describe('Tools that bypass the gateway, and so dry run.'),
  guard: armedGuard,
}).meta({ id: 'Revision' });
export type Revision = z.infer<typeof Revision>;

/** The answer to a command that may change the active revision. */
export const SwitchedRevision = Revision.extend(TriggerEffects.shape).meta({ id: 'SwitchedRevision' });
export type SwitchedRevision = z.infer<typeof SwitchedRevision>;

export const Version = named('Version', {
  version: z.int(),
  hash: z.string(),
  savedBy: z.string(),
  savedAt: Timestamp,
  provenance: Provenance.nullable(),
});
export type Version = z.infer<typeof Version>;

export const Edits = named('Edits', {
  config: JsonObject.nullable(),
  tag: z.string().describe('Their ETag. It changes when they do.'),
  baseVersion: z.int().describe('The version that the edits build on: the If-Match of their save.'),
  editedAt: Timestamp,
  differs: z.boolean().describe('They differ from the saved version.'),
  savedSince: z.boolean().describe('Somebody has saved since they began.'),
});
export type Edits = z.infer<typeof Edits>;

export const difference = {
  diff: z.array(FieldChange).nullable().describe('Null if either configuration was erased.'),
  capabilityChanges: z.array(CapabilityChange).nullable(),
};

export const note = { name: ShortText.optional(), description: LongText.optional() };

export const ifEdits = z
  .string()
  .optional()
  .describe('The `tag` of your edits as you read them, or "none". Refused if they have changed since.');

export const revisionRoutes = {
  getActiveRevision: route('GET /agents/{agent}/active', {
    summary: 'Read the active revision',
    query: asOf,
    answer: Revision,
  }),
  listRevisions: route('GET /agents/{agent}/revisions', {
    summary: "List an agent's revisions",
    query: { state: RevisionState.optional(), ...ordering, ...paging, ...asOf },
    answer: pageOf(RevisionSummary),
  }),
  getRevision: route('GET /agents/{agent}/revisions/{revision}', {
    summary: 'Read a revision',
    query: asOf,
    answer: Revision,
  }),
  getReview: route('GET /agents/{agent}/revisions/{revision}/review', {
    summary: 'Say whether you may approve a revision, and why not',
    query: asOf,
    answer: z.object({
      mayApprove: z.boolean(),
      reason: z.string().nullable().describe('Why not.'),
      awaited: z.boolean().describe('The workspace requires review, and nobody has approved it.'),
      ...TriedBefore.shape,
    }),
  }),
  forkRevision: route('POST /agents/{agent}/revisions', {
    summary: 'Fork a draft. In the same commit it can be saved and activated',
    body: {
      from: RevisionNumber.optional().describe('The active revision by default.'),
      fromVersion: RevisionNumber.optional().describe('The latest version by default.'),
      keepBase: z
        .boolean()
        .optional()
        .describe('Build on what the source does, and so be outdated if production has moved on from that.'),
      config: SentConfiguration.optional(),
      activate: z.boolean().optional(),
      guard: GuardRequest.optional(),
      replaces,
      ...note,
    },
    answer: SwitchedRevision,
    status: 201,
  }),
  saveRevision: route('PUT /agents/{agent}/revisions/{revision}', {
    summary: 'Save a version of a draft',
    description: 'A revision comes with an `ETag`. Only another save of that draft makes it stale.',
    body: { config: SentConfiguration, ifEdits },
    raw: { ifMatch: z.string().min(1).describe('The ETag of the version that this save builds on, or its number.') },
    answer: Revision,
  }),
  rebaseDraft: route('POST /agents/{agent}/revisions/{revision}/rebase', {
    summary: "Save a version that merges a draft with production's changes, and with your edits if they are stale",
    description:
      'Text is merged by line, and changes to neighbouring lines both stand. Tools, gates, queues, files and ' +
      'skills are merged by name, and criteria by text or place. Limits, `extra` and the fields of an item are ' +
      'merged by key. A list of models, a check and a list in `extra` each count as one value.\n\n' +
      'In a conflict, `keep` is `mine` (your edits, or the draft), `theirs` or, for lines, `both`. Edits that ' +
      'are not stale stay unsaved, and move on to the new version. A rebase that needs an erased version is ' +
      'refused.\n\n' +
      'With nothing to merge it writes nothing. To settle `conflicts`, send `keep`, with the `hash` and ' +
      '`ifActive` that you saw.',
    body: {
      config: SentConfiguration.optional().describe('That of a stale save, to merge in place of your edits.'),
      baseVersion: RevisionNumber.optional().describe('The version that `config` builds on.'),
      keep: z
        .union([Side, z.array(Side.nullable()).max(LIMITS.listItems)])
        .optional()
        .describe('The side to keep in every conflict, or in each by its order.'),
      hash: ReadHash.optional(),
      ifActive,
    },
    answer: Revision,
  }),
  abandonDraft: route('POST /agents/{agent}/revisions/{revision}/abandon', {
    summary: 'Give up a draft. It stays in history',
    answer: Revision,
  }),
  putEdits: route('PUT /agents/{agent}/revisions/{revision}/edits', {
    summary: 'Keep your unsaved work on a draft. It is not checked, and never runs',
    body: {
      config: bounded(JsonObject),
      baseVersion: RevisionNumber.optional().describe('By default that of your earlier edits, or else the latest.'),
    },
    raw: { ifMatch: ifEdits },
    answer: Edits,
  }),
  getEdits: route('GET /agents/{agent}/revisions/{revision}/edits', {
    summary: 'Read your edits; 404 if you have none',
    query: asOf,
    answer: Edits,
  }),
  discardEdits: route('DELETE /agents/{agent}/revisions/{revision}/edits', {
    summary: 'Discard your edits',
    raw: { ifMatch: ifEdits },
    answer: Revision,
  }),
  listVersions: route('GET /agents/{agent}/revisions/{revision}/versions', {
    summary: "List a revision's saved versions",
    query: { ...ordering, ...paging, ...asOf },
    answer: pageOf(Version),
  }),
  getVersion: route('GET /agents/{agent}/revisions/{revision}/versions/{version}', {
    summary: 'Read a saved version. To restore it, save its configuration or fork from it',
    query: asOf,
    answer: Version.extend({ config }),
  }),
  diffRevision: route('GET /agents/{agent}/revisions/{revision}/diff', {
    summary: 'Compare a revision with another',
    query: {
      base: RevisionNumber.optional().describe('The active revision by default.'),
      baseAgent: Name.optional().describe('Whose revision `base` is, such as the production of a staging copy.'),
      ...asOf,
    },
    answer: z.object({ base: z.int(), revision: z.int(), ...difference }),
  }),
};
