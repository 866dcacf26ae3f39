import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

export const AlertChannel = z.enum(['email', 'endpoint']);
export type AlertChannel = z.infer<typeof AlertChannel>;

export const AlertFailure = z.object({
  cause: z.enum(['not-configured', 'unreachable', 'refused']),
  status: z.int().optional().describe('The HTTP or SMTP status of a refusal.'),
});
export type AlertFailure = z.infer<typeof AlertFailure>;

const ofAlert = { alert: z.string(), agent: z.string() };

export const alertEvents = {
  AlertRecipientsChanged: defineEvent({
    about: "Where an agent's failed production runs are reported changed, and is now this.",
    subject: 'agent',
    data: {
      agent: z.string(),
      email: z.string().nullable().describe("The address's keyed hash."),
      endpoint: z.string().nullable().describe("A name in the operator's file."),
    },
    seals: { email: Seal.optional() },
  }),
  AlertRaised: defineEvent({
    about: 'A production run failed, and a report of it is owed.',
    subject: 'alert',
    data: { ...ofAlert, run: z.string(), channel: AlertChannel },
  }),
  AlertAttempted: defineEvent({
    about: 'A node is about to send an alert. Unless it is then recorded as sent, it is tried again.',
    subject: 'alert',
    data: { ...ofAlert, retryAt: z.string() },
  }),
  AlertAttemptFailed: defineEvent({
    about: 'An alert did not get through this time.',
    subject: 'alert',
    data: { ...ofAlert, ...AlertFailure.shape },
  }),
  AlertSent: defineEvent({ about: 'The mail server or the endpoint took an alert.', subject: 'alert', data: ofAlert }),
  AlertAbandoned: defineEvent({
    about: 'An alert will not be tried again.',
    subject: 'alert',
    data: { ...ofAlert, reason: z.enum(['out-of-attempts', 'switched-off']) },
  }),
};
