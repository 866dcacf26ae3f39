import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { Severity } from '#libs/configuration/schema';
import { Mode } from '#libs/domain/agents/settings';
import { VerdictSource } from '#libs/domain/evaluations/events';
import { Comparison } from '#libs/statistics/comparison';
import {
  Action,
  asOf,
  LongText,
  named,
  ordering,
  pageOf,
  paging,
  RevisionNumber,
  ShortText,
  Time,
  Timestamp,
  wholeNumber,
} from '../fields.js';
import { route } from '../route.js';

const Interval = z.tuple([z.number(), z.number()]).describe('The 95% Wilson interval.');

export const Figures = z.object({
  evaluated: z.int(),
  withIssues: z.int(),
  issueRate: z.number().nullable(),
  interval: Interval,
});
export type Figures = z.infer<typeof Figures>;

/** What some runs took and scored. */
export const Measurements = named('Measurements', {
  runs: z.int(),
  meanDurationSeconds: z.number().nullable(),
  credits: z.number().describe('Of all those runs.'),
  meanCredits: z.number().nullable(),
  usage: z.object({
    runs: z.int().describe('Those that recorded usage. The sums and the means are of these.'),
    unpriced: z.int().describe('Those of them whose cost is unknown.'),
    inputTokens: z.number(),
    outputTokens: z.number(),
    cachedInputTokens: z.number(),
    cost: z.number().nullable().describe('In dollars. Null if any run is unpriced, or none recorded usage.'),
    meanInputTokens: z.number().nullable(),
    meanOutputTokens: z.number().nullable(),
    meanCost: z.number().nullable().describe('Of the runs whose cost is known.'),
  }),
  scores: z.array(
    z.object({
      name: z.string(),
      count: z.int().describe('The runs that have this score.'),
      mean: z.number().describe('True counts as 1, and false as 0.'),
      interval: Interval.nullable().describe(
        "At 95%: Wilson's for zeros and ones, else Student's, or null for one value.",
      ),
    }),
  ),
});
export type Measurements = z.infer<typeof Measurements>;

export const RevisionFigures = named('RevisionFigures', {
  agent: z.string(),
  revision: z.int(),
  ...Measurements.shape,
  runs: z.int().describe('Production runs that completed or failed.'),
  failed: z.int(),
  failureRate: z.number().nullable(),
  failureInterval: Interval,
  ...Figures.shape,
  bySeverity: z.record(Severity, Figures).describe('A severity that no criterion has evaluates no runs.'),
  unjudged: z.int().describe('Completed runs that lack a verdict, apart from those that were not picked.'),
  notPicked: z.int().describe('Completed runs that `judgePercent` left out.'),
});
export type RevisionFigures = z.infer<typeof RevisionFigures>;

const criterion = { id: z.string(), text: z.string().nullable().describe('Null once erased.'), severity: Severity };

export const RevisionEvaluations = RevisionFigures.extend({ criteria: z.array(Figures.extend(criterion)) });

const LARGEST_SCORE = 1e15;

export const Score = named('Score', {
  name: z.string(),
  value: z.union([z.number(), z.boolean()]),
  comment: z.string().nullable(),
  by: z.string(),
  at: Timestamp,
});
export type Score = z.infer<typeof Score>;

export const RunEvaluation = named('RunEvaluation', {
  run: z.string(),
  agent: z.string(),
  revision: z.int().nullable(),
  status: z
    .enum(['evaluated', 'unjudged', 'not-picked', 'no-criteria', 'not-completed'])
    .describe('A run is evaluated once every criterion has a verdict.'),
  hasIssues: z.boolean().nullable().describe('Null unless it is evaluated.'),
  criteria: z.array(
    z.object({
      ...criterion,
      verdict: z
        .object({
          passed: z.boolean(),
          source: VerdictSource,
          model: z.string().nullable(),
          reason: z.string().nullable(),
          by: z.string(),
          at: Timestamp,
        })
        .nullable(),
      unjudged: z
        .object({
          waitsFor: z.enum([...VerdictSource.options, 'retry-by-hand', 'nothing']),
          reason: z.string().nullable(),
          retryAt: Timestamp.nullable(),
        })
        .nullable()
        .describe('Why a completed run lacks this verdict.'),
    }),
  ),
  scores: z.array(Score),
  actions: z.object({ retry: Action }),
});
export type RunEvaluation = z.infer<typeof RunEvaluation>;

export const Series = named('Series', {
  buckets: z.array(
    z.object({
      since: Timestamp,
      until: Timestamp.describe('Inclusive.'),
      revisions: z.array(RevisionFigures).describe('Those of which runs ended in this bucket.'),
    }),
  ),
  activations: z
    .array(z.object({ position: z.int(), time: Timestamp, revision: z.int(), rollback: z.boolean(), by: z.string() }))
    .describe('The latest 1,000 at most, oldest first.'),
});
export type Series = z.infer<typeof Series>;

export const RevisionComparison = Comparison.extend({
  base: z.int(),
  candidate: z.int(),
  mode: Mode.describe('Only runs that started in this mode are counted.'),
  commonCriteria: z.array(z.string()).describe('Ids. Issues are counted on these alone.'),
  severities: z.record(z.string(), Severity).describe('Theirs in the candidate, at which both sides are counted.'),
  measurements: z
    .object({ base: Measurements, candidate: Measurements })
    .describe('The verdict does not rest on these.'),
}).meta({ id: 'RevisionComparison' });
export type RevisionComparison = z.infer<typeof RevisionComparison>;

export const Derivation = named('Derivation', {
  status: z.enum(['pending', 'saved', 'failed']),
  model: z.string().nullable(),
  requestedBy: z.string(),
  requestedAt: Timestamp,
  version: z.int().nullable().describe('The version of the draft that holds the criteria.'),
  reason: z.string().nullable().describe('Why the last attempt failed.'),
});
export type Derivation = z.infer<typeof Derivation>;

const window = {
  since: Time.optional().describe('Runs that ended at or after this time.'),
  until: Time.optional().describe('Runs that ended at or before this time.'),
  mode: Mode.optional().describe('Only runs that started in this mode.'),
  ...asOf,
};

export const evaluationRoutes = {
  evaluateRun: route('POST /runs/{run}/evaluation', {
    summary: 'Give verdicts on a completed run. Each replaces any earlier one',
    description:
      'Send `{verdicts: [{criterion, passed, reason?}]}`. A verdict replaces any earlier one in the figures, ' +
      "and both stay in the log. The server's own verdicts never replace one.",
    body: {
      verdicts: z
        .array(z.strictObject({ criterion: ShortText, passed: z.boolean(), reason: LongText.optional() }))
        .min(1)
        .max(LIMITS.listItems),
    },
    answer: RunEvaluation,
  }),
  scoreRun: route('POST /runs/{run}/scores', {
    summary: 'Give a run a score, which replaces its earlier one of that name',
    description:
      'Any run that has started takes a score. It counts once a production run has completed or failed, in that ' +
      "run's window. A score that is replaced stays in the log. Only the comment is sealed, and erased with the " +
      'run.',
    body: {
      name: Name,
      value: z.union([z.number().min(-LARGEST_SCORE).max(LARGEST_SCORE), z.boolean()], 'Give a number, true or false'),
      comment: LongText.optional(),
    },
    answer: Score,
  }),
  getRunEvaluation: route('GET /runs/{run}/evaluation', {
    summary: "Read a run's criteria, each with its verdict or why it has none, and its scores",
    query: asOf,
    answer: RunEvaluation,
  }),
  findRunsWithIssues: route('GET /runs/with-issues', {
    summary: 'Say which of some runs were evaluated and missed a criterion',
    query: { among: z.string().describe('Ids, with commas between them.'), ...asOf },
    answer: z.object({ items: z.array(z.string()) }),
  }),
  retryJudging: route('POST /runs/{run}/evaluation/retry', {
    summary: 'Try again now to get the verdicts that a check or a model failed to give',
    description:
      'Without this, the server asks a model again after a timeout, a failed connection, 429, 5xx, or an answer ' +
      'that is unfinished or lacks exactly one verdict for each criterion. It waits 2 seconds, and then three ' +
      'times as long each time up to an hour, for ten attempts. It honours a longer `Retry-After`.\n\n' +
      'Attempts are events, so they survive a restart. A node claims a call for 30 seconds. After a crash, or ' +
      'if the call takes longer and there is another node, it may be made twice. The first verdict stands.',
    answer: RunEvaluation,
  }),
  getEvaluations: route('GET /agents/{agent}/revisions/{revision}/evaluations', {
    summary: "Read a revision's figures, with each criterion's",
    description:
      'Figures are read from stored sums, about 35 rows for a window of 100,000 runs, or a few hundred more ' +
      'where reports came out of order.\n\n' +
      'To list the runs behind a figure, ask `GET /runs` for its agent, revision and mode, with ' +
      '`group=production`, `status=completed-or-failed`, and its window as `endedSince` and `endedUntil`. Then ' +
      '`issues=any` gives those of `withIssues`, and `evaluated=false` those of `unjudged`.',
    query: window,
    answer: RevisionEvaluations,
  }),
  listEvaluations: route('GET /agents/{agent}/evaluations', {
    summary: 'List the figures of each revision that is or was active',
    query: { ...window, ...ordering, ...paging },
    answer: pageOf(RevisionFigures),
  }),
  getEvaluationSeries: route('GET /agents/{agent}/evaluations/series', {
    summary: "Read an agent's figures over time, by revision. By default from its first run to its last",
    query: {
      ...window,
      revision: RevisionNumber.optional(),
      buckets: wholeNumber(z.int().min(1).max(200)).optional().describe('30 by default.'),
    },
    answer: Series,
  }),
  listActiveEvaluations: route('GET /evaluations', {
    summary: "List the figures of each agent's active revision",
    query: { ...window, ...paging },
    answer: pageOf(RevisionFigures),
  }),
  compareRevisions: route('GET /agents/{agent}/compare', {
    summary: 'Say whether a revision did better or worse than another, in one mode and on their common criteria',
    description:
      'Without a `mode` it takes live runs, and turns to dry runs if the live ones are too few and those say ' +
      "more. Where the revisions' criteria differ, it must read each different set of missed criteria, and " +
      'the runs in a window or those outside it, whichever are fewer.',
    query: {
      base: RevisionNumber.optional().describe('By default the revision that the candidate first replaced.'),
      candidate: RevisionNumber.optional().describe('The active revision by default.'),
      ...window,
      mode: Mode.optional().describe('By default live, unless the dry runs of the two say more.'),
    },
    answer: RevisionComparison,
  }),
  deriveCriteria: route('POST /agents/{agent}/revisions/{revision}/derived-criteria', {
    summary: "Ask a model to write criteria from a draft's instructions, and save them in it for review",
    description:
      'The draft must have no criteria. The model is sent the instructions and nothing else, and its criteria ' +
      'go into a new version.',
    body: { model: ShortText.optional().describe("The operator's `serve.judge` by default.") },
    answer: Derivation,
    status: 202,
  }),
  getDerivation: route('GET /agents/{agent}/revisions/{revision}/derived-criteria', {
    summary: 'Read how the latest such request stands',
    query: asOf,
    answer: Derivation,
  }),
};
