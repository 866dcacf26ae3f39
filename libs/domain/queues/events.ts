import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { labelFields } from '../kernel/labels.js';
import { Seal } from '../kernel/sealed.js';

export const CaseStatus = z.enum(['pending', 'postponed', 'running', 'held', 'completed', 'failed']);
export type CaseStatus = z.infer<typeof CaseStatus>;

export const HoldReason = z.enum(['interrupted', 'write-simulated']);
export type HoldReason = z.infer<typeof HoldReason>;

export const HIGHEST_PRIORITY = 1_000_000;

const ofCase = { case: z.string(), queue: z.string() };
const afterRun = { ...ofCase, run: z.string(), agent: z.string(), revision: z.int() };

export const queueEvents = {
  QueueCreated: defineEvent({ about: 'A queue was made.', subject: 'queue', data: { queue: z.string() } }),
  CaseAdded: defineEvent({
    about: 'A case joined a queue. It is pinned to no revision while it waits.',
    subject: 'case',
    data: { ...ofCase, priority: z.int() },
    seals: { input: Seal.optional() },
  }).nextVersion({ ...labelFields, lift: (data) => data }),
  CaseFinished: defineEvent({
    about: 'A case ended with its run.',
    subject: 'case',
    data: { ...afterRun, outcome: z.enum(['completed', 'failed']) },
  }),
  CaseHeld: defineEvent({
    about: "A case's run may have left its work half done, so it waits for a person.",
    subject: 'case',
    data: { ...afterRun, reason: HoldReason },
  }),
  CasePostponed: defineEvent({
    about: 'A run put its case off.',
    subject: 'case',
    data: { ...afterRun, until: z.string() },
  }),
  CaseHandedOver: defineEvent({
    about: 'A run moved its case to another queue.',
    subject: 'case',
    data: { ...afterRun, to: z.string() },
  }),
  CaseWithdrawn: defineEvent({
    about: 'A waiting case failed without a run, because the same command erases its input.',
    subject: 'case',
    data: { ...ofCase, was: z.enum(['pending', 'postponed']) },
  }),
  CaseReopened: defineEvent({
    about: 'A case is pending again, by the wish of a member or at the end of its postponement.',
    subject: 'case',
    data: ofCase,
  }),
};
