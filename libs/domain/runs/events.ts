import { z } from 'zod';
import { Mode } from '../agents/settings.js';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

export const RunSource = z.enum(['api', 'schedule', 'webhook', 'case', 'test', 'internal']);
export type RunSource = z.infer<typeof RunSource>;

/** Internal runs are the server's own, and no worker claims them. */
export const ClaimSource = RunSource.exclude(['internal']);
export type ClaimSource = z.infer<typeof ClaimSource>;

export const RunEnding = z.enum(['completed', 'failed', 'interrupted', 'expired']);
export type RunEnding = z.infer<typeof RunEnding>;

export const EndReason = z.enum([
  'worker-lost',
  'limit-seconds',
  'limit-steps',
  'limit-credits',
  'stopped',
  'out-of-patience',
]);
export type EndReason = z.infer<typeof EndReason>;

export const RunStatus = z.enum(['queued', 'running', 'awaiting-approval', ...RunEnding.options]);
export type RunStatus = z.infer<typeof RunStatus>;

export const TestWrites = z.enum(['simulated', 'supervised', 'real']);
export type TestWrites = z.infer<typeof TestWrites>;

const ofRun = { run: z.string(), agent: z.string() };
const Pin = z.object({ revision: z.int(), version: z.int(), hash: z.string() });
export type Pin = z.infer<typeof Pin>;

export const runEvents = {
  RunRequested: defineEvent({
    about: 'A run was asked for, and waits for a worker.',
    subject: 'run',
    data: {
      ...ofRun,
      source: RunSource,
      test: Pin.extend({ writes: TestWrites }).optional().describe('A test run is pinned from here on.'),
      fixtures: z.boolean().optional().describe('Its tool calls are served from the replies that `replayOf` got.'),
      replayOf: z.string().optional().describe('The run whose input this one shares.'),
      schedule: z.string().optional(),
      trigger: z.string().optional(),
      case: z.string().optional(),
      proposal: z.string().optional().describe('The proposal that an internal run works on.'),
    },
    seals: { input: Seal.optional() },
  }),
  RunStarted: defineEvent({
    about: 'The actor claimed a run, which keeps this configuration to its end.',
    subject: 'run',
    data: { ...ofRun, source: RunSource, ...Pin.shape, mode: Mode, leaseSeconds: z.number() },
  }),
  LeaseRenewed: defineEvent({
    about: 'The worker of a run is alive. At most two heartbeats in a lease are recorded.',
    subject: 'run',
    data: ofRun,
  }),
  RunStepsRecorded: defineEvent({
    about: 'A worker added to the transcript and the cost of a run.',
    subject: 'run',
    data: { ...ofRun, steps: z.int(), credits: z.number() },
    seals: { steps: Seal.describe('A list of steps.') },
  }),
  RunFinished: defineEvent({
    about: 'A run ended.',
    subject: 'run',
    data: {
      ...ofRun,
      revision: z.int().nullable().describe('Null if it was never pinned.'),
      outcome: RunEnding,
      reason: EndReason.optional().describe(
        'Missing where its worker reported the outcome, or a member interrupted it.',
      ),
    },
    seals: { output: Seal.optional() },
  }),
  DowntimeRecorded: defineEvent({
    about: 'The server or its store was away, or its clock jumped ahead. That time uses up no patience and no seconds.',
    data: { since: z.string(), until: z.string() },
  }).nextVersion({
    data: { outage: z.boolean().describe('The store failed or the server stalled. Every lease begins again.') },
    lift: (data) => ({ ...data, outage: false }),
  }),
  ClockSetBack: defineEvent({
    about: "The clock was found to be behind the log. Entries keep the log's `time` until it has caught up.",
    data: { from: z.string(), to: z.string() },
  }),
};
