import { z } from 'zod';
import { ManifestCriterion } from '#libs/configuration/criteria';
import { LIMITS } from '#libs/configuration/limits';
import { Mode } from '../agents/settings.js';
import { defineEvent } from '../kernel/define-event.js';
import { LabelHashes, labelSeals } from '../kernel/labels.js';
import { Seal } from '../kernel/sealed.js';
import { toldFields } from './told-calls.js';

export const RunSource = z.enum(['api', 'schedule', 'webhook', 'case', 'test', 'internal', 'reported']);
export type RunSource = z.infer<typeof RunSource>;

/** Internal runs are the server's own and reported ones have happened, so no worker claims them. */
export const ClaimSource = RunSource.exclude(['internal', 'reported']);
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
  'missing-variable',
  'limit-instructions',
]);
export type EndReason = z.infer<typeof EndReason>;

export const RunStatus = z.enum(['queued', 'running', 'awaiting-approval', ...RunEnding.options]);
export type RunStatus = z.infer<typeof RunStatus>;

export const TestWrites = z.enum(['simulated', 'supervised', 'real']);
export type TestWrites = z.infer<typeof TestWrites>;

const RequestSource = RunSource.exclude(['reported']);
export type RequestSource = z.infer<typeof RequestSource>;

const ofRun = { run: z.string(), agent: z.string() };
export const Pin = z.object({ revision: z.int(), version: z.int(), hash: z.string() });
export type Pin = z.infer<typeof Pin>;

const Tokens = z.int().min(0).max(1e12);
export const Usage = z.strictObject({
  model: z.string().min(1).max(LIMITS.itemNameLength),
  inputTokens: Tokens,
  outputTokens: Tokens,
  cachedInputTokens: Tokens.optional(),
});
export type Usage = z.infer<typeof Usage>;

export const PricedUsage = Usage.extend({ cost: z.number().nullable().describe('In dollars. Null where unknown.') });
export type PricedUsage = z.infer<typeof PricedUsage>;

const TrialPlace = z
  .object({
    id: z.string(),
    example: z.int(),
    round: z.int(),
    side: z.enum(['base', 'candidate']),
    startedBy: z.string(),
  })
  .describe('The trial that the actor claimed it from. It counts as requested by whoever started that.');

const NO_REASON = 'Missing where its worker reported the outcome, or a member interrupted it.';
const usage = z.array(PricedUsage).optional();
const labels = LabelHashes.optional();

export const FailureCause = z
  .literal('provider')
  .describe("It failed since its model's provider answered 429 or 5xx, which a guard may leave out.");
export type FailureCause = z.infer<typeof FailureCause>;
const cause = FailureCause.optional();

const InRollout = z.object({ id: z.string(), phase: z.int() });
export type InRollout = z.infer<typeof InRollout>;
const rollout = InRollout.optional().describe('The rollout that counts it, and the phase whose share gave it its arm.');

export const runEvents = {
  RunRequested: defineEvent({
    about: 'A run was asked for, and waits for a worker.',
    subject: 'run',
    data: {
      ...ofRun,
      source: RequestSource,
      test: Pin.extend({ writes: TestWrites }).optional().describe('A test run is pinned from here on.'),
      fixtures: z.boolean().optional().describe('Its tool calls are served from the replies that `replayOf` got.'),
      replayOf: z.string().optional().describe('The run whose input this one shares.'),
      schedule: z.string().optional(),
      trigger: z.string().optional(),
      case: z.string().optional(),
      proposal: z.string().optional().describe('The proposal that an internal run works on.'),
    },
    seals: { input: Seal.optional() },
  }).nextVersion({
    data: {
      labels,
      trial: TrialPlace.optional(),
      criteria: z.array(ManifestCriterion).optional().describe("Its example's, beside those of its revision."),
    },
    seals: { ...labelSeals, criteria: Seal.optional() },
    lift: (data) => data,
  }),
  RunStarted: defineEvent({
    about: 'The actor claimed a run, which keeps this configuration to its end.',
    subject: 'run',
    data: { ...ofRun, source: RequestSource, ...Pin.shape, mode: Mode, leaseSeconds: z.number() },
  }).nextVersion({ data: { rollout }, lift: (data) => data }),
  LeaseRenewed: defineEvent({
    about: 'The worker of a run is alive. At most two heartbeats in a lease are recorded.',
    subject: 'run',
    data: ofRun,
  }),
  RunStepsRecorded: defineEvent({
    about: 'A worker added to the transcript, the credits and the usage of a run.',
    subject: 'run',
    data: { ...ofRun, steps: z.int(), credits: z.number() },
    seals: { steps: Seal.describe('A list of steps.') },
  }).nextVersion({ data: { usage, ...toldFields }, lift: (data) => (data.steps > 0 ? { ...data, told: null } : data) }),
  RunFinished: defineEvent({
    about: 'A run ended.',
    subject: 'run',
    data: {
      ...ofRun,
      revision: z.int().nullable().describe('Null if it was never pinned.'),
      outcome: RunEnding,
      reason: EndReason.exclude(['missing-variable', 'limit-instructions']).optional().describe(NO_REASON),
    },
    seals: { output: Seal.optional() },
  }).nextVersion({ data: { reason: EndReason.optional().describe(NO_REASON), cause, usage }, lift: (data) => data }),
  RunReported: defineEvent({
    about: 'An application said that it made this run. The revision and the times are its word, and not a pin.',
    subject: 'run',
    data: {
      ...ofRun,
      ...Pin.shape,
      mode: Mode.describe("The agent's at `position`, or else on arrival."),
      startedAt: z.string(),
      endedAt: z.string(),
      outcome: RunEnding.extract(['completed', 'failed']),
      reason: EndReason.extract(['worker-lost']).optional(),
      cause,
      steps: z.int(),
      ...toldFields,
      usage,
      position: z.int().optional().describe('Of the release that the application had read.'),
      stale: z.boolean().describe('The revision had been withdrawn by `startedAt`.'),
      counted: z.boolean().optional().describe('Whether a rollout counts it.'),
      rollout,
      labels,
    },
    seals: {
      input: Seal.optional(),
      steps: Seal.optional().describe('A list of steps.'),
      output: Seal.optional(),
      ...labelSeals,
    },
  }),
  DowntimeRecorded: defineEvent({
    about:
      'The server or its store was away, or its clock jumped ahead. That time uses up no patience and no seconds. ' +
      'It is appended before the next command, if anything waited through a second or more of it.\n\n' +
      '| Downtime | Counts from |\n' +
      '|---|---|\n' +
      "| No node was up | The node's last sign of life, at most ten seconds before a crash |\n" +
      '| The store could not be reached | Its last answer. A node asks every second. |\n' +
      '| The store took no appends, as on a full disk | The first that failed |\n' +
      '| The store or the process stalled for 2 s or more, or the clock jumped ahead | The start of the stall or ' +
      'jump |\n\n' +
      "Each node records what it missed itself, but never from before the log's last entry. So one that was cut " +
      'off while others served may lengthen a wait, and never shortens one.',
    data: { since: z.string(), until: z.string() },
  }).nextVersion({
    data: { outage: z.boolean().describe('The store failed or the server stalled. Every lease begins again.') },
    lift: (data) => ({ ...data, outage: false }),
  }),
  ClockSetBack: defineEvent({
    about:
      'The clock was found to be over five minutes behind the log, and Revline goes by it from now on. Entries ' +
      "keep the log's `time` until it has caught up. For a smaller gap, Revline just waits for the clock.",
    data: { from: z.string(), to: z.string() },
  }),
};
