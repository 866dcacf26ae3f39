import { z } from 'zod';
import { Manifest } from '#libs/configuration/candidate';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

export const ofRevision = { agent: z.string(), revision: z.int() };
export const hash = z.string().describe("The configuration's keyed hash.");
export const note = Seal.describe('`{name, description}`');
export const provenance = Seal.describe('`{commit, date, subject, path}` from git.');
export const revisionEvents = {
  DraftForked: defineEvent({
    about: 'A draft began, at version 1, as an exact copy of a saved version.',
    subject: 'agent',
    data: {
      ...ofRevision,
      from: z.int(),
      fromVersion: z.int(),
      base: z.int().describe('The revision that it builds on: the active one, unless it kept the base of its source.'),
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
    data: { ...ofRevision, version: z.int(), hash, manifest: Manifest.omit({ foreignTools: true }) },
    seals: { config: Seal, provenance: provenance.optional() },
  }).nextVersion({
    data: {
      manifest: Manifest,
      rebasedOn: z
        .int()
        .optional()
        .describe('The active revision, whose changes it took in, and on which it now builds.'),
    },
    lift: (data) => data,
  }),
  RevisionApproved: defineEvent({
    about: 'The actor approved this exact configuration.',
    subject: 'agent',
    data: { ...ofRevision, version: z.int(), hash },
  }),
};
