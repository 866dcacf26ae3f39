import { z } from 'zod';
import { Counts, Measure } from '#libs/statistics/counts';
import { Mode } from '../agents/settings.js';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

export const MeasureCounts = z.record(Measure, Counts);

/** A guard also ends by a rollback or an activation, which have their own events. */
export const GuardEnding = z.enum(['completed', 'disarmed', 'rollback-refused']);
export type GuardEnding = z.infer<typeof GuardEnding>;

const Shared = z.object({ model: z.boolean(), connectors: z.array(z.string()) });
export type Shared = z.infer<typeof Shared>;

const ofGuard = { agent: z.string(), revision: z.int() };

export const guardEvents = {
  GuardArmed: defineEvent({
    about: 'A guard began to watch the revision that this command activated or took live.',
    subject: 'agent',
    data: {
      ...ofGuard,
      version: z.int(),
      against: z.int().describe('The last known-good revision.'),
      criteria: z.array(z.string()).describe('The ids of those that both revisions have.'),
      baseline: MeasureCounts,
      runs: z.int(),
    },
  }).nextVersion({
    data: {
      mode: Mode.optional().describe("The agent's mode. A guard without one counts the runs of both modes together."),
      baseline: MeasureCounts.describe('Of the runs in that mode, with a conversation counted once.'),
      otherBaseline: MeasureCounts.optional().describe('Of the runs in the other mode.'),
      shared: Shared.optional().describe(
        'What both revisions use. It leaves out runs that fail through these or through downtime; without this, none.',
      ),
    },
    lift: (data) => data,
  }),
  GuardPassedOver: defineEvent({
    about: 'A guard stopped waiting for a run that stayed unjudged for ten minutes.',
    subject: 'agent',
    data: { ...ofGuard, run: z.string() },
  }),
  GuardEnded: defineEvent({
    about: 'A guard ended, and its revision stays active.',
    subject: 'agent',
    data: { ...ofGuard, ending: GuardEnding },
    seals: { reason: Seal.optional().describe('Why the rollback was refused.') },
  }),
  GuardDismissed: defineEvent({
    about: "A member took note of a guard's rollback, or of its refusal, which then no longer needs a person.",
    subject: 'agent',
    data: ofGuard,
  }),
};
