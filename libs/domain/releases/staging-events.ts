import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';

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
