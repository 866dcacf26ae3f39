import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { Configuration, Severity } from '#libs/configuration/schema';
import { Mode } from '#libs/domain/agents/settings';
import {
  ClaimSource,
  EndReason,
  FailureCause,
  RunSource,
  RunStatus,
  TestWrites,
  Usage,
} from '#libs/domain/runs/events';
import { CaseWish } from '#libs/domain/runs/settling-cases';
import {
  Action,
  asOf,
  Flag,
  Id,
  LongText,
  named,
  ordering,
  pageOf,
  paging,
  Payload,
  RevisionNumber,
  ShortText,
  Time,
  Timestamp,
} from '../fields.js';
import { route } from '../route.js';
import { labelQuery, labels, shownLabels } from './labels.js';
import { SentSpans } from './spans.js';

export const SentUsage = z
  .union([Usage, z.array(Usage).max(LIMITS.listItems)])
  .describe(
    'The tokens of one model, or a list of them. All that a run sends is added up, so send each token once. ' +
      "`inputTokens` includes `cachedInputTokens`. A model's name is not sealed, and cannot be erased.",
  );

export const Run = named('Run', {
  id: z.string(),
  agent: z.string(),
  status: RunStatus,
  reason: EndReason.nullable().describe('Why Revline ended it, where it did.'),
  source: RunSource,
  schedule: z.string().nullable(),
  trigger: z.string().nullable(),
  case: z.string().nullable(),
  proposal: z.string().nullable().describe('The proposal that an internal run works on.'),
  trial: z.string().nullable(),
  revision: z.int().nullable().describe('Null until it starts. A test run is pinned when it is requested.'),
  version: z.int().nullable(),
  hash: z.string().nullable(),
  mode: Mode.describe('Whether it may write for real now. Once it has ended, whether it might when it started.'),
  writes: TestWrites.nullable().describe('Of a test. A supervised write is real once approved, whatever `mode` says.'),
  fixtures: z.boolean().describe('Its tool calls are served from the replies that `replayOf` got.'),
  unenforced: z.array(z.string()).describe("Its revision's tools that bypass the gateway, and so dry run."),
  tools: z.array(z.string()).describe('Those that it called through the gateway, refused calls aside.'),
  input: z.unknown(),
  output: z.unknown(),
  ...shownLabels,
  stale: z.boolean().describe('It was reported, and its revision had been withdrawn when it started.'),
  arm: z.enum(['control', 'candidate']).nullable().describe('In the rollout that counts it.'),
  counted: z.boolean().nullable().describe('Whether a rollout counts it. Null if none had a part in it.'),
  replayOf: z.string().nullable(),
  steps: z.int(),
  credits: z.number(),
  usage: z
    .object({
      models: z.array(z.string()),
      inputTokens: z.number(),
      outputTokens: z.number(),
      cachedInputTokens: z.number(),
      cost: z
        .number()
        .nullable()
        .describe('In dollars. Null if any part has no known price, or more cached tokens than input tokens.'),
    })
    .nullable()
    .describe('The sums of all that it recorded.'),
  requestedBy: z.string(),
  requestedAt: Timestamp,
  worker: z.string().nullable(),
  startedAt: Timestamp.nullable(),
  finishedAt: Timestamp.nullable(),
  durationSeconds: z.number().nullable(),
});
export type Run = z.infer<typeof Run>;

const claimed = {
  lease: z.string().describe('Send it with every report.'),
  leaseSeconds: z.number(),
  config: Configuration.nullable().describe('The pinned configuration.'),
  instructions: z.string().optional().describe('Only where `config` has variables: its instructions, filled in.'),
  gateway: z
    .object({ url: z.string(), token: z.string() })
    .describe('An MCP server with its tools, over Streamable HTTP. The token is its bearer, while the run is open.'),
};

export const Claim = Run.extend(claimed).meta({ id: 'Claim' });
export type Claim = z.infer<typeof Claim>;

const RunOrClaim = Run.extend(z.object(claimed).partial().shape);
const leaseSeconds = z.number().min(1).max(86_400).optional().describe('60 by default.');
export const claimOptions = {
  waitSeconds: z
    .number()
    .min(0)
    .max(LIMITS.waitSeconds)
    .optional()
    .describe('How long to wait for work. 0 by default.'),
  leaseSeconds,
};
const request = {
  input: Payload.optional(),
  ...labels,
  replayOf: Id.optional().describe('A past run of this agent, whose input and variables to use.'),
  claim: z.boolean().optional().describe('Start it at once, under your own lease.'),
  leaseSeconds,
};

export const RunInFull = Run.extend({
  erased: z
    .object({ input: z.boolean(), output: z.boolean() })
    .describe('Whether each is null because it was erased, and not because there was none.'),
  actions: z.object({ interrupt: Action, revise: Action }),
});
export type RunInFull = z.infer<typeof RunInFull>;

export const ListedRun = Run.extend({
  issues: z
    .array(Severity)
    .nullable()
    .describe('The severities that it missed, worst first. Null unless it is evaluated.'),
  unjudged: z
    .boolean()
    .describe('It completed, and some criterion lacks a verdict. False if `judgePercent` left it out.'),
}).meta({ id: 'ListedRun' });
export type ListedRun = z.infer<typeof ListedRun>;

export const StatusFilter = z.enum([...RunStatus.options, 'completed-or-failed']);
export const IssuesFilter = z.enum(['any', 'none', ...Severity.options]);

export const runRoutes = {
  requestRun: route('POST /agents/{agent}/runs', {
    summary: 'Request a run of whichever revision is active when it starts',
    description:
      'With `claim: true` you execute the run yourself, and get its lease at once, or a 409. If it lacks a ' +
      'required variable, you get the failed run, without a lease or a configuration.\n\n' +
      'A replay has the variables of its run, unless you give any, which then replace them all.',
    body: request,
    answer: RunOrClaim,
    status: 201,
  }),
  requestTestRun: route('POST /agents/{agent}/revisions/{revision}/test-runs', {
    summary: "Request a test run of a revision's latest saved version",
    description:
      "A replay has the variables of its run, with any that you give laid over them. The result is the test's own " +
      'content, which is erased separately.',
    body: {
      ...request,
      writes: TestWrites.optional().describe(
        'Simulated by default. Supervised, each write waits for an approval, which makes it real.',
      ),
      fixtures: z.boolean().optional().describe('Serve its tool calls from the replies that `replayOf` got.'),
    },
    answer: RunOrClaim,
    status: 201,
  }),
  claimRun: route('POST /runs/claim', {
    summary: 'Start the oldest eligible run; 204 if there is none',
    description:
      "It takes the oldest work that may start, among the waiting runs and each queue's next case, and costs the " +
      'same with any backlog. A run that lacks a required variable fails, and the claim takes the next, without waiting for one. A waiting ' +
      'claim is answered as soon as there is work, and a worker that hangs up meanwhile is given nothing. With an ' +
      '`Idempotency-Key` you get the same run and lease again after a lost answer.\n\n' +
      'The template is in `config.instructions` and the values are in `variables`. If the configuration has ' +
      'variables, `instructions` has the filled-in text.',
    body: {
      agents: z.array(Name).max(LIMITS.listItems).optional(),
      sources: z
        .array(ClaimSource)
        .max(LIMITS.listItems)
        .optional()
        .describe('Only runs from these sources, such as `["test"]`. Any by default.'),
      ...claimOptions,
    },
    answer: Claim.nullable(),
  }),
  heartbeat: route('POST /runs/{run}/heartbeat', {
    summary: 'Renew the lease of a run that you hold',
    description:
      'A run is lost one lease after a claim with no heartbeat, or one to one and a half leases after the last, ' +
      'since the log records at most two heartbeats in a lease. No lease lapses during a wait for approval, and a ' +
      'whole one begins after it. Each node times leases on its own monotonic clock, so setting the clock changes ' +
      'nothing.',
    body: { lease: ShortText },
    answer: z.object({
      mode: Mode.describe('Whether the run may write for real now.'),
      stop: z.boolean().describe('The run has ended. Stop working on it.'),
    }),
  }),
  recordSteps: route('POST /runs/{run}/steps', {
    summary: 'Add to the transcript, the credits and the usage of a run that you hold',
    description:
      'Revline reads the calls in these steps, as Python or JavaScript writes them in JSON:\n\n' +
      '- OpenAI: a chat message or a whole completion, and an item of the Responses API or a whole response.\n' +
      '- Anthropic: a message.\n' +
      '- Vercel AI SDK: a model message, a UI message, a step, or the result of `generateText`.\n' +
      '- Gemini: a `Content`, or a whole response.\n' +
      '- LangChain: a message, from `model_dump`, `dumpd`, `messages_to_dict`, `toDict` or `JSON.stringify`.\n' +
      '- Bedrock: a message of the Converse API, or a whole response.\n' +
      '- Pydantic AI: a message of `all_messages()`.\n' +
      '- OpenTelemetry: a message of the GenAI conventions.\n\n' +
      "Steps or credits that pass the configuration's `limits` are kept, and the answer shows the run as failed.",
    body: {
      lease: ShortText,
      steps: z.array(Payload).max(LIMITS.listItems).describe('By convention, chat messages.'),
      credits: z.number().min(0).max(1e9).optional().describe('Spent since the last report.'),
      usage: SentUsage.optional(),
    },
    answer: Run,
  }),
  finishRun: route('POST /runs/{run}/finish', {
    summary: 'End a run that you hold',
    body: {
      lease: ShortText,
      outcome: z.enum(['completed', 'failed']),
      output: Payload.optional(),
      cause: FailureCause.optional(),
      usage: SentUsage.optional(),
      spans: SentSpans.optional(),
      case: CaseWish.optional(),
    },
    answer: Run,
  }),
  interruptRun: route('POST /runs/{run}/interrupt', {
    summary: 'End a run that waits or is in flight',
    answer: Run,
  }),
  listRuns: route('GET /runs', {
    summary: 'List runs',
    description:
      '`issues` takes evaluated runs only, while `criterion` also finds a miss in a run that lacks other ' +
      'verdicts.',
    query: {
      agent: Name.optional(),
      revision: RevisionNumber.optional(),
      status: StatusFilter.optional(),
      source: RunSource.optional(),
      group: z.enum(['production', 'test', 'internal']).optional().describe('Production is every other source.'),
      tool: ShortText.optional().describe('It called this tool through the gateway.'),
      case: Id.optional(),
      ...labelQuery,
      mode: Mode.optional().describe('It started in this mode.'),
      issues: IssuesFilter.optional().describe(
        'It is evaluated, and missed any criterion, none, or one of this severity.',
      ),
      criterion: LongText.min(1)
        .optional()
        .describe('It missed this criterion, or any of these: ids, with commas between them.'),
      evaluated: Flag.optional().describe(
        'It completed, and all of its criteria have a verdict (true), or some lack one (false).',
      ),
      since: Time.optional().describe('Requested, or reported, at or after this time.'),
      until: Time.optional().describe('Requested, or reported, at or before this time.'),
      endedSince: Time.optional().describe('Ended at or after this time, which is how figures count.'),
      endedUntil: Time.optional().describe('Ended at or before this time.'),
      ...ordering,
      ...paging,
      ...asOf,
    },
    answer: pageOf(ListedRun),
  }),
  getRun: route('GET /runs/{run}', {
    summary: 'Read a run',
    query: asOf,
    answer: RunInFull,
  }),
  listSteps: route('GET /runs/{run}/steps', {
    summary: "Read a run's transcript",
    query: { ...paging, ...asOf },
    answer: pageOf(z.object({ index: z.int(), time: Timestamp, step: z.unknown() })),
  }),
};
