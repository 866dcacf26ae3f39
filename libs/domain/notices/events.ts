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

export const NoticeType = z.enum([
  'revision.activated',
  'revision.rolled-back',
  'rollout.stopped',
  'rollout.completed',
  'guard.refused',
  'review.requested',
  'approval.waiting',
  'write.unknown',
  'trigger.disabled',
  'run.failed',
]);
export type NoticeType = z.infer<typeof NoticeType>;

const subscription = z.string();
const ofAlert = { alert: z.string(), agent: z.string() };
const ofAnyAlert = {
  agent: z.string().optional().describe('Missing for a test notice.'),
  subscription: subscription.optional().describe("Missing for an agent's own failure alert."),
};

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
  }).nextVersion({
    data: {
      ...ofAnyAlert,
      others: z.array(z.string()).optional().describe('The alerts that its message stands for too, from now on.'),
      quietSeconds: z.int().optional().describe('How long more of its kind then wait, to make one message.'),
    },
    lift: (data) => data,
  }),
  AlertAttemptFailed: defineEvent({
    about: 'An alert did not get through this time.',
    subject: 'alert',
    data: { ...ofAlert, ...AlertFailure.shape },
  }).nextVersion({ data: ofAnyAlert, lift: (data) => data }),
  AlertSent: defineEvent({
    about: 'The mail server or the endpoint took an alert.',
    subject: 'alert',
    data: ofAlert,
  }).nextVersion({ data: ofAnyAlert, lift: (data) => data }),
  AlertAbandoned: defineEvent({
    about: 'An alert will not be tried again.',
    subject: 'alert',
    data: { ...ofAlert, reason: z.enum(['out-of-attempts', 'switched-off']) },
  }).nextVersion({ data: ofAnyAlert, lift: (data) => data }),
};

export const subscriptionEvents = {
  SubscriptionCreated: defineEvent({
    about: 'From here on, each of these notices is owed to this recipient, as far as the actor operates its agent.',
    subject: 'subscription',
    data: {
      subscription,
      notices: z.array(NoticeType),
      agents: z.array(z.string()).optional().describe('Missing means all.'),
      email: z.string().optional().describe("The address's keyed hash."),
      endpoint: z.string().optional().describe("A name in the operator's file."),
    },
    seals: { email: Seal.optional() },
  }),
  SubscriptionRemoved: defineEvent({ about: 'A subscription ended.', subject: 'subscription', data: { subscription } }),
  TestNoticeRequested: defineEvent({
    about: 'A test notice is owed to a subscription.',
    subject: 'subscription',
    data: { subscription, alert: z.string() },
  }),
};
