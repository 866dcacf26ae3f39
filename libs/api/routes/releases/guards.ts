import { z } from 'zod';
import { Mode } from '#libs/domain/agents/settings';
import { GuardEnding, MeasureCounts } from '#libs/domain/releases/guard-events';
import { Evidence } from '#libs/statistics/evidence';
import { asOf, named, RevisionNumber, Timestamp } from '../../fields.js';
import { route } from '../../route.js';

export const GuardRequest = z
  .union(
    [
      z.boolean(),
      z.strictObject({
        runs: z
          .int()
          .min(1)
          .max(1e9)
          .optional()
          .describe('It ends after this many judged or failed runs; 1,000 by default.'),
      }),
    ],
    { error: 'Send true, or {"runs": N} with the number of runs to watch' },
  )
  .describe('Roll back if failures or issues clearly rise against the revision before.');
export type GuardRequest = z.infer<typeof GuardRequest>;

export const Guard = named('Guard', {
  agent: z.string(),
  revision: z.int(),
  against: z.int().describe('The last known-good revision, to which it would roll back.'),
  status: z.enum(['watching', 'rolled-back', 'superseded', ...GuardEnding.options]),
  verdict: z.enum(['insufficient-data', 'no-clear-rise', 'rise']),
  summary: z.string(),
  warnings: z.array(z.object({ code: z.enum(['no-criteria', 'no-baseline', 'small-baseline']), detail: z.string() })),
  runs: z.int().describe('How many it watches at most.'),
  commonCriteria: z.array(z.string()),
  mode: Mode.nullable().describe(
    "Of the runs that this answer is about: that of a rise, or else the agent's. Null if it counts both together.",
  ),
  baseline: MeasureCounts,
  candidate: MeasureCounts,
  waiting: z.int().describe('Runs that have started, and that it has not taken yet.'),
  passedOver: z.int(),
  leftOut: z.int().describe('Runs that failed through downtime, or a model or connector that the baseline uses too.'),
  evidence: Evidence.nullable().describe('Of the measure that speaks most for a rise.'),
  armedBy: z.string(),
  armedAt: Timestamp,
  endedAt: Timestamp.nullable(),
  needsAttention: z
    .boolean()
    .describe('From its rollback, made or refused, until it is dismissed or production moves.'),
});
export type Guard = z.infer<typeof Guard>;

export const armedGuard = Guard.optional().describe('In the answer to a release that asked for one, if it is armed.');

export const guardRoutes = {
  getGuard: route('GET /agents/{agent}/guard', {
    summary: "Read an agent's latest guard; 404 if it never had one",
    description:
      'Its `status` is one of these:\n\n' +
      '- `watching`: it is armed. With no runs its `verdict` is `insufficient-data`.\n' +
      '- `rolled-back`: it saw a clear rise. The rollback is by `@guard`, and has the counts in ' +
      '`data.evidence`.\n' +
      '- `rollback-refused`: it saw one, but the baseline was erased or needs a review. `summary` says which.\n' +
      '- `completed`: it saw none.\n' +
      '- `superseded`: somebody activated another revision, or rolled back.\n' +
      '- `disarmed`: somebody ended it.\n\n' +
      'A release arms one with `guard: true` or `guard: {runs: 5000}`, and a repeat is answered with the first ' +
      'guard. None is armed for a new agent, or where a push, import, deploy or apply releases nothing. ' +
      'Promoting the active revision keeps a guard that is watching, or else arms one for the runs that start ' +
      'from then on. With no known-good revision that is refused.',
    query: { revision: RevisionNumber.optional().describe('The guard of this revision instead.'), ...asOf },
    answer: Guard,
  }),
  disarmGuard: route('POST /agents/{agent}/guard/disarm', {
    summary: 'End the guard, and keep the revision',
    answer: Guard,
  }),
  dismissGuard: route('POST /agents/{agent}/guard/dismiss', {
    summary: "Take note of a guard's rollback, or of its refusal, so that it no longer needs a person",
    body: { revision: RevisionNumber.optional().describe('That of the guard which you read; by default the latest.') },
    answer: Guard,
  }),
};
