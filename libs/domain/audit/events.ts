import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

const note = Seal.describe('`{reason}`');
const hash = z.string().describe('The keyed hash of the user or the conversation.');

export const auditEvents = {
  ContentErased: defineEvent({
    about: 'These pieces were erased, for every event that names them. The entries stay, so every proof still holds.',
    data: { seals: z.array(Seal) },
    seals: { note },
  }).nextVersion({
    data: {
      runs: z.array(z.string()).optional().describe('Runs that lose content by this command.'),
      unstored: z.literal(true).optional().describe('They came late for an erasure, and were never stored.'),
    },
    lift: (data) => data,
  }),
  ErasureRequested: defineEvent({
    about: "The actor asked to erase all that a user's or a conversation's runs hold.",
    data: {
      label: z.enum(['user', 'conversation']),
      hash,
      before: z.string().describe('A run that started before this time is recorded without content.'),
    },
    seals: { note: note.optional() },
  }),
  RunsErased: defineEvent({
    about: 'These runs have lost their content, for their person or else for their age.',
    data: {
      runs: z.array(z.string()),
      pieces: z.int().describe('How many the same command erased.'),
      hash: hash.optional(),
      inUseBy: z
        .array(z.string())
        .describe("Ids of runs, trials and the like. A person's erasure goes on when one ends."),
    },
  }),
  ErasureFinished: defineEvent({
    about: 'All that a request to erase covers is erased, but for what is in use.',
    data: {
      hash,
      through: z.int().describe('The last position that it looked at.'),
    },
  }),
  RetentionApplied: defineEvent({
    about: 'The runs that had aged were erased.',
    data: {
      agents: z.array(
        z.object({
          agent: z.string(),
          through: z.int().describe('The position of its last run that has aged.'),
          kept: z.array(z.string()).describe('Aged runs with a piece that is still in use.'),
        }),
      ),
      nextSeconds: z.int().nullable().describe('Until the next look. Null where nothing waits to age.'),
    },
  }),
  OriginChanged: defineEvent({
    about: "After a restore, the log's checkpoints took a new origin, so that witnesses can take it up anew.",
    data: { suffix: z.string().describe('The origin is now `revline/WORKSPACE/LOG-ID/SUFFIX`.') },
  }),
  LogRestored: defineEvent({
    about: 'An operator said that this log came from a backup. Events that followed the backup may be lost.',
    data: {
      contradicts: z
        .object({ size: z.int(), root: z.string() })
        .nullable()
        .describe('The last checkpoint that the node remembered, if this log does not begin with it.'),
    },
    seals: { note },
  }).nextVersion({
    data: {
      journal: z
        .enum(['applied', 'no-newer', 'lost'])
        .optional()
        .describe(
          "The node's journal of erasures and revocations. Those that the log had lost follow, unless it held nothing newer than the log, or was lost too.",
        ),
    },
    lift: (data) => data,
  }),
};
