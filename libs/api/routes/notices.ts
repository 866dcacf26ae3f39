import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { AlertChannel, AlertFailure, NoticeType } from '#libs/domain/notices/events';
import { asOf, named, ordering, pageOf, paging, Timestamp } from '../fields.js';
import { route } from '../route.js';

export const AlertRecipients = named('AlertRecipients', {
  email: z.string().nullable(),
  endpoint: z.string().nullable(),
});
export type AlertRecipients = z.infer<typeof AlertRecipients>;

const AlertStatus = z.enum(['owed', 'sent', 'abandoned']);

export const Alert = named('Alert', {
  id: z.string(),
  agent: z.string(),
  run: z.string(),
  channel: AlertChannel,
  status: AlertStatus,
  raisedAt: Timestamp,
  attempts: z.int(),
  dueAt: Timestamp.nullable().describe('The earliest time of its next attempt.'),
  lastFailure: AlertFailure.nullable(),
});
export type Alert = z.infer<typeof Alert>;

const Email = z
  .string()
  .trim()
  .max(254)
  .regex(z.regexes.html5Email, 'Give one address, such as ops@example.com, with no name around it');

export const recipientFields = {
  email: Email.nullish().describe('Where failed production runs are reported.'),
  endpoint: Name.nullish().describe("A name under `alertEndpoints` in the operator's file."),
};

const Attempt = named('NoticeAttempt', {
  id: z.string().describe("The notice's id."),
  at: Timestamp,
  failure: AlertFailure.nullable().describe('Null if it was sent.'),
});

export const Subscription = named('Subscription', {
  id: z.string(),
  notices: z.array(NoticeType),
  agents: z.array(z.string()).nullable().describe('Null means all.'),
  covers: z.array(z.string()).nullable().describe('Those of them that its maker still operates. Null means all.'),
  ...AlertRecipients.shape,
  createdBy: z.string(),
  createdAt: Timestamp,
  lastAttempt: Attempt.nullable(),
  lastTest: Attempt.nullable().describe('Null until the latest test notice has an outcome.'),
});
export type Subscription = z.infer<typeof Subscription>;

export const Channels = named('Channels', {
  email: z.boolean(),
  endpoints: z.array(z.object({ name: z.string(), format: z.enum(['webhook', 'slack']) })),
});
export type Channels = z.infer<typeof Channels>;

export const noticeRoutes = {
  createSubscription: route('POST /subscriptions', {
    summary: 'Have notices sent to an endpoint or an address, from now on',
    description:
      'A subscription that a scoped token made covers only that scope, and such a token lists and removes only ' +
      'those within it. Revoking the token changes nothing. An address is sealed in the log.\n\n' +
      "Every notice's `data` has `workspace`, `agent` and `link`, and each type adds the fields in brackets.\n\n" +
      "- `revision.activated`: a draft or a candidate becomes active, an agent's first included (`revision`, " +
      '`previous`, `mode`, `by`).\n' +
      '- `revision.rolled-back`: a member or a guard rolls back (the same).\n' +
      '- `rollout.stopped`: a rollout is stopped, or superseded by another change (`rollout`, `revision`, ' +
      '`ending`, `by`).\n' +
      '- `rollout.completed`: its candidate becomes active (the same).\n' +
      "- `guard.refused`: a guard's rollback is refused, so the bad revision stays (`revision`).\n" +
      '- `review.requested`: a version of a draft differs from the active revision and needs approval ' +
      '(`revision`, `version`, `by`).\n' +
      '- `approval.waiting`: a gated call waits (`run`, `approval`, `revision`, `tool`).\n' +
      '- `write.unknown`: a connector may have made a write, and did not say (`run`, `call`, `revision`, ' +
      '`tool`).\n' +
      '- `trigger.disabled`: a member or an activation switches a trigger off (`trigger`, `reason`, `queue`, ' +
      '`revision`, `by`).\n' +
      "- `run.failed`: a production run fails, reported ones included, and never a test or a trial's (`run`, " +
      '`source`, `revision`, `reason`, `failedAt`).',
    body: {
      notices: z.array(NoticeType).min(1, 'Choose at least one notice').max(LIMITS.listItems),
      agents: z.array(Name).min(1).max(LIMITS.listItems).optional().describe('By default, all that the token reaches.'),
      endpoint: recipientFields.endpoint,
      email: Email.nullish().describe('In place of `endpoint`.'),
    },
    answer: Subscription,
    status: 201,
  }),
  listSubscriptions: route('GET /subscriptions', {
    summary: 'List the subscriptions, and how the last attempt of each went',
    query: { ...paging, ...asOf },
    answer: pageOf(Subscription),
  }),
  removeSubscription: route('DELETE /subscriptions/{id}', {
    summary: 'End a subscription. What it is still owed is not sent',
    answer: z.null(),
  }),
  testSubscription: route('POST /subscriptions/{id}/test', {
    summary: "Send a notice of the type `test`, once. Its outcome becomes the subscription's `lastTest`",
    answer: z.object({ id: z.string().describe("The notice's id.") }),
    status: 202,
  }),
  getChannels: route('GET /subscriptions/channels', {
    summary: "Say where the operator's file lets this workspace send notices",
    answer: Channels,
  }),
  setAlertRecipients: route('PUT /agents/{agent}/alert-recipients', {
    summary: 'Say where failed production runs are reported. What is left out is switched off',
    body: recipientFields,
    answer: AlertRecipients,
  }),
  getAlertRecipients: route('GET /agents/{agent}/alert-recipients', {
    summary: 'Read where failed production runs are reported',
    query: asOf,
    answer: AlertRecipients,
  }),
  listAlerts: route('GET /agents/{agent}/alerts', {
    summary: "List the reports of an agent's failed runs, and how far each has got",
    query: { status: AlertStatus.optional(), ...ordering, ...paging, ...asOf },
    answer: pageOf(Alert),
  }),
};
