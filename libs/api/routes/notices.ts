import { z } from 'zod';
import { Name } from '#libs/configuration/names';
import { AlertChannel, AlertFailure } from '#libs/domain/notices/events';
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
  dueAt: Timestamp.nullable().describe('When it is next tried.'),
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

export const alertRoutes = {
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
