import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';
import { callIdentity } from './events.js';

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
