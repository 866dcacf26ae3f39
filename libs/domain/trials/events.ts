import { z } from 'zod';
import { ManifestCriterion } from '#libs/configuration/criteria';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';
import { Pin } from '../runs/events.js';

export const TrialVerdict = z.enum(['passed', 'failed', 'incomplete']);
export type TrialVerdict = z.infer<typeof TrialVerdict>;

export const TrialReason = z.enum(['broken', 'dropped', 'cancelled', 'abandoned', 'missing', 'nothing-to-compare']);
export type TrialReason = z.infer<typeof TrialReason>;

export const ExampleResult = z.enum(['fixed', 'broken', 'flaky', 'unchanged', 'pending']);
export const ResultCounts = z.record(ExampleResult, z.int());
export type ResultCounts = z.infer<typeof ResultCounts>;

const ofTrial = { trial: z.string(), agent: z.string() };
const examplesHash = z.string().describe('The keyed hash of its examples, in their order.');
const subject = 'trial';

export const trialEvents = {
  TrialStarted: defineEvent({
    about: 'The actor began to try a version against another revision. The same command adds its examples.',
    subject,
    data: {
      ...ofTrial,
      production: z.string().optional().describe('For a staging copy, the agent for which the trial counts too.'),
      base: Pin,
      candidate: Pin,
      size: z.int().describe('How many examples it has.'),
      leftOut: z.int().describe('How many past runs were asked for, and had lost their input.'),
      examplesHash,
      reserved: z.boolean().describe('Only the actor can claim its runs.'),
      byOperator: z.boolean().describe('The actor was allowed to change production.'),
      unenforced: z.array(z.string()).describe('The tools of either side whose writes the gateway cannot simulate.'),
      proposal: z.string().optional(),
    },
  }),
  TrialExampleAdded: defineEvent({
    about: 'A trial got an example. One that replays a run shares its pieces.',
    subject,
    data: {
      ...ofTrial,
      example: z.int().describe('Its index, from 0.'),
      run: z.string().optional().describe('The run that it was made from.'),
      criteria: z.array(ManifestCriterion).optional(),
    },
    seals: { name: Seal.optional(), input: Seal.optional(), variables: Seal.optional(), criteria: Seal.optional() },
  }),
  TrialRoundOpened: defineEvent({
    about:
      'Some examples are run again on both sides: suspects in the next round, or in the same one after a lost run.',
    subject,
    data: { ...ofTrial, round: z.int(), examples: z.array(z.int()) },
  }),
  TrialConcluded: defineEvent({
    about: 'A trial came to its verdict.',
    subject,
    data: {
      ...ofTrial,
      baseHash: z.string(),
      candidateHash: z.string(),
      examplesHash,
      verdict: TrialVerdict,
      reason: TrialReason.optional().describe('Why it did not pass.'),
      runs: z.int(),
      counts: ResultCounts,
    },
  }),
};
