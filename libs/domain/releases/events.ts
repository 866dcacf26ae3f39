import { z } from 'zod';
import { Evidence } from '#libs/statistics/evidence';
import { Mode } from '../agents/settings.js';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';
import { hash, note, ofRevision, provenance } from '../revisions/events.js';

const commit = z.string().describe("The keyed hash of an imported commit's id.");
const switched = { ...ofRevision, version: z.int(), hash, mode: Mode.describe("The agent's mode at the time.") };

export const releaseEvents = {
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
    data: { ...switched, previous: z.int(), evidence: Evidence.optional().describe('Where a guard rolled back.') },
    seals: { note: Seal.optional().describe('`{reason}`') },
  }),
  CommitImported: defineEvent({
    about: "A commit's version of an agent file was taken in. This revision holds it, and may have done so before.",
    subject: 'agent',
    data: { ...ofRevision, commit, hash },
    seals: { provenance },
  }),
};

export const stagingEvents = {
  StagingCopyLinked: defineEvent({
    about: 'The agent that this command creates is a staging copy of a revision of another.',
    subject: 'agent',
    data: { agent: z.string(), production: z.string(), base: z.int().describe("Production's active revision.") },
  }),
  StagingCopyDeployed: defineEvent({
    about: "This draft holds a staging copy's active revision, with its approval. The same command activates it.",
    subject: 'agent',
    data: { agent: z.string(), revision: z.int(), copy: z.string(), copyRevision: z.int() },
  }),
};
