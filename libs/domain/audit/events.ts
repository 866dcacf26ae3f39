import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

const note = Seal.describe('`{reason}`');

export const auditEvents = {
  ContentErased: defineEvent({
    about: 'These pieces were erased, for every event that names them. The entries stay, so every proof still holds.',
    data: { seals: z.array(Seal) },
    seals: { note },
  }).nextVersion({
    data: { runs: z.array(z.string()).optional().describe('Runs that lose content by this command.') },
    lift: (data) => data,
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
