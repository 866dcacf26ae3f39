import { z } from 'zod';
import { Manifest } from '#libs/configuration/candidate';
import { GuardEvidence } from '#libs/statistics/guard';
import { Mode } from '../agents/settings.js';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

const ofRevision = { agent: z.string(), revision: z.int() };
const hash = z.string().describe("The configuration's keyed hash.");
const commit = z.string().describe("The keyed hash of an imported commit's id.");
const note = Seal.describe('`{name, description}`');
const provenance = Seal.describe('`{commit, date, subject, path}` from git.');
const switched = { ...ofRevision, version: z.int(), hash, mode: Mode.describe("The agent's mode at the time.") };

export const revisionEvents = {
  DraftForked: defineEvent({
    about: 'A draft began, at version 1, as an exact copy of a saved version.',
    subject: 'agent',
    data: {
      ...ofRevision,
      from: z.int(),
      fromVersion: z.int(),
      base: z.int().describe('The revision that was active.'),
      hash,
    },
    seals: { config: Seal, note: note.optional() },
  }),
  DraftEdited: defineEvent({
    about: "The actor's unsaved edits of a draft changed.",
    subject: 'agent',
    data: { ...ofRevision, baseVersion: z.int(), hash },
    seals: { config: Seal },
  }),
  DraftEditsDiscarded: defineEvent({ about: 'The actor threw away their edits.', subject: 'agent', data: ofRevision }),
  DraftAbandoned: defineEvent({
    about: 'A draft was given up. It stays in history.',
    subject: 'agent',
    data: ofRevision,
  }),
  RevisionSaved: defineEvent({
    about: "A version was saved, which clears the actor's edits and voids any approval.",
    subject: 'agent',
    data: { ...ofRevision, version: z.int(), hash, manifest: Manifest },
    seals: { config: Seal, provenance: provenance.optional() },
  }),
  RevisionApproved: defineEvent({
    about: 'The actor approved this exact configuration.',
    subject: 'agent',
    data: { ...ofRevision, version: z.int(), hash },
  }),
  RevisionActivated: defineEvent({
    about: 'A draft became the active revision.',
    subject: 'agent',
    data: {
      ...switched,
      previous: z.int().nullable(),
      via: z.enum(['push', 'import']).optional(),
      import: z.string().optional().describe('Shared by the activations of one import.'),
    },
    seals: { note },
  }),
  RevisionRolledBack: defineEvent({
    about: 'An inactive revision became the active one again.',
    subject: 'agent',
    data: { ...switched, previous: z.int(), evidence: GuardEvidence.optional().describe('Where a guard rolled back.') },
    seals: { note: Seal.optional().describe('`{reason}`') },
  }),
  CommitImported: defineEvent({
    about: "A commit's version of an agent file was taken in. This revision holds it, and may have done so before.",
    subject: 'agent',
    data: { ...ofRevision, commit, hash },
    seals: { provenance },
  }),
};
