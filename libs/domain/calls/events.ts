import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';
import { Effect } from '../tools/events.js';

export const Handling = z.enum(['real', 'simulated', 'replayed', 'refused']);
export type Handling = z.infer<typeof Handling>;

export const CallOutcome = z.enum(['succeeded', 'failed', 'unknown']);
export type CallOutcome = z.infer<typeof CallOutcome>;

export const CallStatus = z.enum(['in-flight', ...CallOutcome.options, 'simulated', 'replayed', 'refused']);
export type CallStatus = z.infer<typeof CallStatus>;

export const CallRefusal = z.enum([
  'not-in-revision',
  'not-in-catalog',
  'unacknowledged',
  'no-credential',
  'no-fixture',
  'denied',
  'too-many-approvals',
  'connector-down',
]);
export type CallRefusal = z.infer<typeof CallRefusal>;

/** How a call that is sent again is recognised. */
export const callIdentity = {
  hash: z.string().describe('The keyed hash of the tool and its arguments.'),
  key: z.string().optional().describe("The keyed hash of those and the caller's own id for the call."),
};

const ofCall = { run: z.string(), agent: z.string(), call: z.string() };

export const callEvents = {
  ToolCalled: defineEvent({
    about: 'The gateway decided how to handle a call. A real one is sent to its connector only after this is stored.',
    subject: 'run',
    data: {
      ...ofCall,
      revision: z.int(),
      tool: z.string().nullable().describe('Null if the revision does not list it. Its name is then sealed.'),
      effect: Effect.nullable(),
      ...callIdentity,
      handling: Handling,
      reason: CallRefusal.optional(),
      approval: z.string().optional(),
      member: z.string().optional().describe('Whose credential it uses.'),
      maker: z
        .object({ node: z.string(), seconds: z.number() })
        .optional()
        .describe('The node that makes a real call. With no outcome after so many seconds, it is taken for lost.'),
    },
    seals: { arguments: Seal, name: Seal.optional(), reply: Seal.optional().describe('The fixture that served it.') },
  }),
  ToolCallFinished: defineEvent({
    about: 'A real call ended. A write is `unknown` where the connector may have made it and did not say.',
    subject: 'run',
    data: {
      ...ofCall,
      outcome: CallOutcome,
      unheard: z.boolean().describe('Its caller had gone, and may send it again.'),
    },
    seals: { reply: Seal.optional().describe('Only with consent to record fixtures.') },
  }).nextVersion({
    data: {
      connectorDown: z.string().optional().describe('Its connector, if that could not be reached or broke off.'),
    },
    lift: (data) => data,
  }),
  ToolCallRepeated: defineEvent({
    about:
      'A call was sent again, with no key or after its outcome went unheard. It was told that outcome, and not made again.',
    subject: 'run',
    data: ofCall,
  }),
  ToolCallSettled: defineEvent({
    about: 'The actor found out whether a write with an unknown outcome was made.',
    subject: 'run',
    data: { ...ofCall, outcome: CallOutcome.exclude(['unknown']) },
    seals: { note: Seal.optional().describe('`{reason}`') },
  }),
};

export const ApprovalStatus = z.enum(['pending', 'approved', 'denied', 'voided']);
export type ApprovalStatus = z.infer<typeof ApprovalStatus>;

const ofApproval = { run: z.string(), agent: z.string(), approval: z.string() };

export const approvalEvents = {
  ApprovalRequested: defineEvent({
    about: 'A run waits for a member to approve this exact call. Its lease and its seconds stand still meanwhile.',
    subject: 'run',
    data: { ...ofApproval, revision: z.int(), tool: z.string(), ...callIdentity },
    seals: { arguments: Seal },
  }),
  ApprovalGranted: defineEvent({
    about: 'The actor approved a call. It is decided again when it is made.',
    subject: 'run',
    data: ofApproval,
  }),
  ApprovalDenied: defineEvent({
    about: 'The actor denied a call.',
    subject: 'run',
    data: ofApproval,
    seals: { note: Seal.optional().describe('`{reason}`') },
  }),
  ApprovalVoided: defineEvent({
    about: 'The run is ending, so a call that waited or was approved will never be made.',
    subject: 'run',
    data: ofApproval,
  }),
};
