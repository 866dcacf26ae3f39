import { z } from 'zod';
import { CapabilityChange } from '#libs/configuration/capabilities';
import { FieldChange } from '#libs/configuration/diff';
import { Fault } from '#libs/configuration/faults';
import { Conflict } from '#libs/configuration/merge';
import { PROBLEM_STATUS, type ProblemCode } from '#libs/domain/kernel/refusal';
import { named, Timestamp } from './fields.js';

export const PastRollback = named('PastRollback', { from: z.int(), by: z.string(), at: Timestamp });

/** RFC 9457. */
export const Problem = z
  .looseObject({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(PROBLEM_STATUS) as ProblemCode[]),
    detail: z.string().describe('What happened, and what to do next.'),
    errors: z.array(Fault).optional(),
    activeRevision: z.int().optional(),
    rebase: z
      .object({ agent: z.string(), revision: z.int() })
      .optional()
      .describe('The draft that a rebase would mend.'),
    tag: z.string().optional().describe('That of your edits, which have changed.'),
    conflicts: z.array(Conflict).optional(),
    rolledBack: PastRollback.optional(),
    diff: z.array(FieldChange).nullish().describe('The change that the request would have undone.'),
    capabilityChanges: z.array(CapabilityChange).nullish(),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof Problem>;
