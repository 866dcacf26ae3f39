import { z } from 'zod';
import { SCHEMES } from '#libs/configuration/webhook-schemes';
import { defineEvent } from '../kernel/define-event.js';
import { labelFields } from '../kernel/labels.js';
import { Seal } from '../kernel/sealed.js';

export const TriggerKind = z.enum(['case', 'webhook']);
export type TriggerKind = z.infer<typeof TriggerKind>;

/** How a webhook's sender signs its deliveries. */
export const Scheme = z.enum(SCHEMES);
export type Scheme = z.infer<typeof Scheme>;

export const DisableReason = z.enum(['requested', 'queue-not-consumed']);
export type DisableReason = z.infer<typeof DisableReason>;

const ofTrigger = { trigger: z.string(), agent: z.string() };
const Intake = z.object({ queue: z.string(), inDryRun: z.boolean() });
/** Which cases a case trigger takes. */
export type Intake = z.infer<typeof Intake>;

const ownSecret = {
  credential: Seal.optional().describe(
    "The sender's own secret, encrypted under a key that follows from the deployment's.",
  ),
};

export const triggerEvents = {
  TriggerCreated: defineEvent({
    about: "An agent gained a trigger. A webhook's secret is the sender's own, or follows from this command's id.",
    subject: 'trigger',
    data: { ...ofTrigger, kind: TriggerKind, ...Intake.partial().shape },
  }).nextVersion({
    data: { scheme: Scheme.optional().describe('For a webhook. `standard` where it is missing.'), ...labelFields.data },
    seals: { ...ownSecret, ...labelFields.seals },
    lift: (data) => data,
  }),
  TriggerChanged: defineEvent({
    about: 'A case trigger changed, and is now this.',
    subject: 'trigger',
    data: { ...ofTrigger, ...Intake.shape },
  }),
  TriggerLabelled: defineEvent({
    about: 'The labels that a webhook gives its runs changed, and are now these.',
    subject: 'trigger',
    data: { ...ofTrigger, ...labelFields.data },
    seals: labelFields.seals,
  }),
  TriggerDisabled: defineEvent({
    about: 'A trigger was switched off, by a member or by an activation. Only a member enables it again.',
    subject: 'trigger',
    data: {
      ...ofTrigger,
      reason: DisableReason,
      queue: z.string().optional(),
      revision: z.int().optional().describe('The revision that does not consume the queue.'),
    },
  }),
  TriggerEnabled: defineEvent({ about: 'A trigger was switched on again.', subject: 'trigger', data: ofTrigger }),
  TriggerSecretRotated: defineEvent({
    about: "A webhook has a new secret. It is the sender's own, or follows from this command's id.",
    subject: 'trigger',
    data: { ...ofTrigger, graceSeconds: z.int().describe('How long the secret before it is still accepted.') },
  }).nextVersion({ seals: ownSecret, lift: (data) => data }),
  TriggerRemoved: defineEvent({ about: 'A trigger was removed.', subject: 'trigger', data: ofTrigger }),
  DeliveryAccepted: defineEvent({
    about: 'A signed delivery came to a webhook. Unless it is a repeat, the same command requests its run.',
    subject: 'trigger',
    data: { ...ofTrigger, run: z.string(), delivery: z.string().describe("The keyed hash of the delivery's id.") },
    seals: { delivery: Seal.describe("The delivery's id.") },
  }).nextVersion({
    data: {
      signed: z.string().optional().describe('The keyed hash of what was signed, where that leaves out the id.'),
      repeat: z.boolean().describe('A known id came under a new signature. `run` is the first one.'),
    },
    lift: (data) => ({ ...data, repeat: false }),
  }),
};
