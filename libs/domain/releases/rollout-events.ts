import { z } from 'zod';
import { Evidence } from '#libs/statistics/evidence';
import { Mode } from '../agents/settings.js';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';
import { hash, note } from '../revisions/events.js';

export const Phase = z.strictObject({
  percent: z.number().gt(0).lt(100).describe('The share of units that meet the candidate.'),
  runs: z.int().min(1).max(1e9).optional().describe("It lasts until this many of the candidate's units are counted."),
  minutes: z
    .number()
    .min(0)
    .max(525_600)
    .optional()
    .describe('It lasts this long. With neither, it waits for a person.'),
});
export type Phase = z.infer<typeof Phase>;

export const DEFAULT_PHASES: Phase[] = [
  { percent: 10, runs: 50 },
  { percent: 25, runs: 150 },
  { percent: 50, runs: 300 },
];

export const RolloutEnding = z.enum(['completed', 'stopped', 'superseded']);
export type RolloutEnding = z.infer<typeof RolloutEnding>;

const ofRollout = { agent: z.string(), rollout: z.string(), revision: z.int().describe('The candidate.') };

export const rolloutEvents = {
  RolloutStarted: defineEvent({
    about: "A draft became the candidate, and meets the first phase's share of production runs.",
    subject: 'agent',
    data: {
      ...ofRollout,
      version: z.int(),
      hash,
      control: z.int().describe('The active revision.'),
      mode: Mode.describe("The agent's mode at the time."),
      salt: z.string(),
      phases: z.array(Phase),
      settleSeconds: z.number(),
      criteria: z.array(z.string()).describe('The ids of those that both revisions have.'),
      via: z.enum(['push', 'import']).optional(),
    },
    seals: { note },
  }),
  RolloutAdvanced: defineEvent({
    about: 'A rollout began its next phase.',
    subject: 'agent',
    data: { ...ofRollout, phase: z.int().describe('From 1.'), percent: z.number() },
  }),
  RolloutEnded: defineEvent({
    about: 'A rollout ended. If it completed, the same command activates the candidate, which otherwise is inactive.',
    subject: 'agent',
    data: {
      ...ofRollout,
      ending: RolloutEnding,
      evidence: Evidence.optional().describe('Where it stopped by itself. The baseline is the control.'),
    },
    seals: { note: Seal.optional().describe('`{reason}`') },
  }),
  RolloutPassedOver: defineEvent({
    about: "A rollout stopped waiting for a run's end or verdicts, and counts them when they come.",
    subject: 'agent',
    data: { agent: z.string(), rollout: z.string(), run: z.string() },
  }),
  ConversationSettled: defineEvent({
    about: 'A conversation of a rollout has been quiet for long enough, and is a miss wherever it was no hit.',
    subject: 'agent',
    data: { agent: z.string(), rollout: z.string(), run: z.string().describe('A run of it.') },
  }),
};
