import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { Criterion, Severity } from '#libs/configuration/schema';
import { Effect } from '#libs/domain/tools/events';
import { ExampleResult, ResultCounts, TrialReason, TrialVerdict } from '#libs/domain/trials/events';
import {
  Action,
  asOf,
  bounded,
  Id,
  named,
  ordering,
  pageOf,
  paging,
  Payload,
  ReadHash,
  RevisionNumber,
  ShortText,
  Timestamp,
} from '../fields.js';
import { route } from '../route.js';
import { Measurements } from './evaluations.js';
import { labels } from './labels.js';
import { Claim, claimOptions } from './runs.js';

export const Example = z
  .strictObject({
    name: ShortText.optional(),
    input: Payload.optional(),
    variables: labels.variables,
    criteria: bounded(z.array(Criterion).max(LIMITS.listItems))
      .optional()
      .describe('They count beside those that the two revisions share.'),
    run: Id.optional().describe(
      'The whole id of the run that it was made from. Without `input`, that run is replayed.',
    ),
  })
  .refine(({ input, run }) => input !== undefined || run !== undefined, 'An example needs an `input`')
  .meta({ id: 'Example' });
export type Example = z.infer<typeof Example>;

const Side = z.object({ revision: z.int(), version: z.int(), hash: z.string() });

export const TrialSummary = named('TrialSummary', {
  id: z.string(),
  agent: z.string(),
  base: Side,
  candidate: Side,
  verdict: TrialVerdict.nullable().describe('Null while it runs.'),
  reason: TrialReason.nullable().describe('Why it did not pass.'),
  counts: ResultCounts.nullable().describe('Of its examples, once it has concluded.'),
  size: z.int().describe('How many examples it has.'),
  leftOut: z.int().describe('How many past runs were left out, since their input was erased.'),
  examplesHash: z.string(),
  runs: z.int().describe('How many have started, in all rounds.'),
  progress: z
    .object({ round: z.int(), planned: z.int(), claimed: z.int(), settled: z.int() })
    .describe("The present round's runs. A settled one has ended, and has its verdicts."),
  unenforced: z.array(z.string()).describe('The tools of either side whose writes the gateway cannot simulate.'),
  reserved: z.boolean().describe('Only the member who started it can claim its runs.'),
  executedBy: z.array(z.string()).describe('The members who claimed its runs.'),
  proposal: z.string().nullable(),
  startedBy: z.string(),
  byOperator: z.boolean(),
  startedAt: Timestamp,
  concludedAt: Timestamp.nullable(),
});
export type TrialSummary = z.infer<typeof TrialSummary>;

export const Trial = TrialSummary.extend({ actions: z.object({ cancel: Action }) }).meta({ id: 'Trial' });
export type Trial = z.infer<typeof Trial>;

/** What a preview says of trials. */
export const TriedBefore = z.object({
  trials: z.array(TrialSummary).describe('Every trial of its hash, newest first, up to 1,000.'),
  trialRequired: z.string().nullable().describe('Why the policy `requireTrial` holds it back, if it does.'),
});
export type TriedBefore = z.infer<typeof TriedBefore>;

const names = z.array(z.string());

export const ToolActions = named('ToolActions', {
  tool: z.string(),
  effect: Effect.nullable().describe('Null for a tool outside the catalog, which may write.'),
  base: z.int().describe('How often that side called it in the first round.'),
  candidate: z.int(),
  added: names.describe('The examples in which the candidate calls it more often.'),
  dropped: names.describe('Those in which it calls it less often.'),
  changed: names.describe('Those in which it calls it as often, with other arguments.'),
  onlyCandidate: z.int().describe('In how many examples the base does not call it at all, and the candidate does.'),
  onlyBase: z.int(),
});
export type ToolActions = z.infer<typeof ToolActions>;

const ReportedCriterion = z.object({ id: z.string(), text: z.string().nullable(), severity: Severity });

export const TriedExample = named('TriedExample', {
  name: z.string().describe('Its own, or else the id of its run, or else "example 1" and so on.'),
  result: ExampleResult,
  run: z.string().nullable().describe('The run that it was made from.'),
  broke: z.array(ReportedCriterion).describe('What only the candidate missed.'),
  fixed: z.array(ReportedCriterion).describe('What only the base missed.'),
  failed: z.enum(['base', 'candidate', 'both']).nullable().describe('Whose run failed in the first round.'),
  rounds: z.array(z.object({ base: z.string().nullable(), candidate: z.string().nullable() })).describe('Run ids.'),
});
export type TriedExample = z.infer<typeof TriedExample>;

export const TrialReport = TrialSummary.extend({
  counts: ResultCounts,
  actions: z.array(ToolActions).describe('Writes first.'),
  unreadRuns: z.int().describe('Runs whose steps or arguments are erased or unreadable, so that calls may be missing.'),
  examples: z.array(TriedExample),
  suspects: z.int(),
  repeats: z.int().describe('How often a suspect must repeat to be broken.'),
  signTest: z.object({ worse: z.int(), better: z.int(), pValue: z.number(), dropped: z.boolean() }),
  removedCriteria: z.array(ReportedCriterion).describe('The base has them and the candidate does not.'),
  measurements: z.object({ base: Measurements, candidate: Measurements }).describe('Of the first round.'),
}).meta({ id: 'TrialReport' });
export type TrialReport = z.infer<typeof TrialReport>;

const tooMany = `A trial takes up to ${LIMITS.trialExamples.toLocaleString('en')} examples`;

const request = {
  examples: z
    // Counted first, so that a list past the limit is refused before its items are read.
    .preprocess((sent, context) => {
      if (Array.isArray(sent) && sent.length > LIMITS.trialExamples) context.addIssue(tooMany);
      return sent;
    }, z.array(Example).min(1).max(LIMITS.trialExamples))
    .optional() as z.ZodOptional<z.ZodType<Example[], Example[]>>,
  run: z.array(Id).min(1).max(LIMITS.trialExamples, tooMany).optional().describe('Past runs to replay.'),
  last: z
    .int()
    .min(1)
    .max(LIMITS.trialExamples, tooMany)
    .optional()
    .describe('Replay so many of the latest production runs that completed or failed. 20 if nothing else is given.'),
  execute: z.boolean().optional().describe('You claim its runs yourself, and nobody else can.'),
};
export type TrialSources = z.infer<z.ZodObject<typeof request>>;

export const trialRoutes = {
  startTrial: route('POST /agents/{agent}/revisions/{revision}/trials', {
    summary: 'Run examples on a revision and on the active one, with simulated writes, and judge the difference',
    description:
      'Send `{examples}`, with `base` to try against another revision that has been active. With `execute: ' +
      'true`, only you can claim its runs. Past runs come with their variables, and erased ones are left out. A ' +
      'trial holds back while 64 of its runs wait for a check or a model.',
    body: {
      ...request,
      base: RevisionNumber.optional().describe('A revision that has been active, in place of the active one.'),
      hash: ReadHash.optional(),
    },
    answer: Trial,
    status: 201,
    slow: true,
  }),
  tryProposal: route('POST /proposals/{proposal}/trials', {
    summary: "Stage a proposal's change, and try that draft. By default on its own run too",
    body: { ...request, round: z.int().min(1).optional().describe('The round that you read.') },
    answer: Trial,
    status: 201,
    slow: true,
  }),
  claimTrialRun: route('POST /trials/{trial}/claim', {
    summary: 'Start the next run of a trial that you execute; 204 if there is none yet, and 409 once it has concluded',
    body: claimOptions,
    answer: Claim.nullable(),
  }),
  cancelTrial: route('POST /trials/{trial}/cancel', {
    summary: 'Interrupt the runs of a trial, and conclude it with what it has found',
    answer: Trial,
  }),
  listTrials: route('GET /trials', {
    summary: 'List trials',
    query: {
      agent: Name.optional(),
      revision: RevisionNumber.optional().describe('The candidate.'),
      hash: ShortText.optional().describe("The candidate's."),
      ...ordering,
      ...paging,
      ...asOf,
    },
    answer: pageOf(TrialSummary),
  }),
  getTrial: route('GET /trials/{trial}', {
    summary: "Read a trial's progress and verdict",
    query: asOf,
    answer: Trial,
  }),
  getTrialReport: route('GET /trials/{trial}/report', {
    summary: "Read each example's result, and what the candidate would do differently",
    description:
      'Its `actions` name the examples whose calls in the first round were `added`, `dropped` or `changed` in ' +
      "their arguments, by the gateway's record of a tool or else the transcript's. An example's `result` is " +
      'one of these:\n\n' +
      '- `broken`: the same miss repeated often enough.\n' +
      '- `flaky`: a round did not repeat it.\n' +
      '- `fixed`: it is no suspect, and only the draft meets some criterion, or completes without a miss. This ' +
      'is not confirmed.\n' +
      '- `pending`: a run or a verdict is missing.\n' +
      '- `unchanged`: none of those.\n\n' +
      'A trial that `failed` has the `reason` `broken` or `dropped`. One that is `incomplete` has a pending ' +
      'example, because it was `cancelled` or `abandoned`, or something is `missing`. It is also incomplete, as ' +
      '`nothing-to-compare`, with no criterion or no completed run of the draft.',
    query: asOf,
    answer: TrialReport,
    slow: true,
  }),
};
