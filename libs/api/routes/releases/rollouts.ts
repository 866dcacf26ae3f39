import { z } from 'zod';
import { Phase, RolloutEnding } from '#libs/domain/releases/rollout-events';
import { Hold } from '#libs/domain/releases/rollout-state';
import { ComparisonVerdict, Side } from '#libs/statistics/comparison';
import { Measure } from '#libs/statistics/counts';
import { Evidence } from '#libs/statistics/evidence';
import {
  Action,
  asOf,
  ifActive,
  LongText,
  named,
  ReadHash,
  replaces,
  RevisionNumber,
  ShortText,
  Timestamp,
} from '../../fields.js';
import { route } from '../../route.js';
import { Measurements } from '../evaluations.js';

const plan = {
  phases: z
    .array(Phase)
    .min(1)
    .max(20)
    .refine(
      (phases) => phases.every(({ percent }, at) => percent >= (phases[at - 1]?.percent ?? 0)),
      'The percent never falls from one phase to the next',
    )
    .optional()
    .describe("By default 10% for 50 of the candidate's units, 25% for 150, and 50% for 300."),
  settleSeconds: z
    .number()
    .min(0)
    .max(30 * 86_400)
    .optional()
    .describe('A conversation with no bad run is counted once it has been quiet this long; 300 by default.'),
};

export const RolloutRequest = z
  .union([z.boolean(), z.strictObject(plan)], { error: 'Send true, or {"phases": [{"percent": 10, "runs": 50}]}' })
  .describe('Start a rollout in place of the activation.');
export type RolloutRequest = z.infer<typeof RolloutRequest>;

const ArmSide = Side.extend({ open: z.int().describe('Conversations with no hit so far, which are not counted yet.') });

const ComparedMeasure = z.object({
  measure: Measure,
  verdict: ComparisonVerdict,
  control: ArmSide,
  candidate: ArmSide,
  difference: z.number().nullable().describe("The candidate's rate less the control's, within each phase."),
  interval: z
    .tuple([z.number(), z.number()])
    .describe(
      'Of the difference. At 95%, it holds at every look. It lies above 0 if and only if the verdict is `worse`.',
    ),
});

export const Rollout = named('Rollout', {
  id: z.string(),
  agent: z.string(),
  candidate: z.int(),
  control: z.int(),
  status: z.enum(['running', ...RolloutEnding.options]),
  phase: z.int().describe('From 1. Once it has ended, the last that it reached.'),
  percent: z.number().describe('Of that phase.'),
  verdict: z.string().describe('What it has seen, and what it waits for or why it ended.'),
  comparison: ComparisonVerdict.describe('How the candidate stands to the control.'),
  hold: Hold.nullable().describe('Why no phase advances by itself.'),
  measures: z.array(ComparedMeasure).describe('Failures, and the issues that the shared criteria can show.'),
  evidence: Evidence.nullable().describe('Of the measure that speaks most against the candidate.'),
  figures: z
    .object({ control: Measurements, candidate: Measurements })
    .describe('Cost, duration and scores of the runs that it counts.'),
  phases: z.array(
    z.object({
      ...Phase.shape,
      startedAt: Timestamp.nullable(),
      counted: z.int().describe("How many of the candidate's units that began in it have been counted."),
    }),
  ),
  waiting: z.int().describe('Runs whose end or verdicts it has not taken yet.'),
  salt: z.string(),
  settleSeconds: z.number(),
  commonCriteria: z.array(z.string()),
  startedBy: z.string(),
  startedAt: Timestamp,
  endedBy: z.string().nullable(),
  endedAt: Timestamp.nullable(),
  reason: z.string().nullable().describe('Given for its stop.'),
  actions: z.object({ advance: Action, complete: Action, stop: Action }),
});
export type Rollout = z.infer<typeof Rollout>;

export const RolloutPoint = named('RolloutPoint', {
  time: Timestamp.nullable().describe('Null for the last point of a running rollout, which is the present.'),
  phase: z.int(),
  units: z.int().describe('Of both arms, so far.'),
  measures: z.array(ComparedMeasure),
});
export type RolloutPoint = z.infer<typeof RolloutPoint>;

export const startedRollout = Rollout.optional().describe('In the answer to a release that started one.');

const which = { revision: RevisionNumber.optional().describe('Its candidate. By default the latest rollout.') };

export const rolloutRoutes = {
  startRollout: route('POST /agents/{agent}/revisions/{revision}/rollout', {
    summary: 'Give a draft a random share of runs, and activate it unless it does worse than the active revision',
    description:
      'Send, for example, `{"phases": [{"percent": 10, "runs": 50}, {"percent": 50, "runs": 300, "minutes": ' +
      '60}]}`. A push, an apply and a deploy take `rollout: true` or `rollout: {phases, settleSeconds}`.',
    body: {
      ...plan,
      name: ShortText.optional(),
      description: LongText.optional(),
      replaces,
      ifActive,
      hash: ReadHash.optional(),
    },
    answer: Rollout,
    status: 201,
  }),
  getRollout: route('GET /agents/{agent}/rollout', {
    summary: "Read an agent's latest rollout; 404 if it never had one",
    description:
      'No phase ends by itself while it has a `hold`. Only the last of these also keeps an operator from ' +
      'advancing or completing it.\n\n' +
      '- `paused`: the agent is paused.\n' +
      "- `arm-sizes`: the arms' sizes clearly do not fit their shares, as when the candidate crashes before it " +
      'reports.\n' +
      "- `judged-shares`: clearly more of one arm's runs are judged.\n" +
      '- `judge-down`: since the last verdict, a judge has failed or a run has waited a minute for one.\n' +
      "- `no-data`: the phase has counted none of the candidate's units, or the rollout none of the control's.\n" +
      '- `slightly-worse`: the interval shows a rise that is too small for the test to stop on.\n' +
      '- `not-cleared`: the candidate has come to need a review, a trial or an acknowledgment.',
    query: { ...which, ...asOf },
    answer: Rollout,
  }),
  getRolloutSeries: route('GET /agents/{agent}/rollout/series', {
    summary: "Read how a rollout's arms stood each time that its units had grown by a tenth",
    query: { ...which, ...asOf },
    answer: z.object({ points: z.array(RolloutPoint) }),
  }),
  advanceRollout: route('POST /agents/{agent}/rollout/advance', {
    summary: 'Begin the next phase now, or complete the rollout after its last',
    body: { ...which, phase: z.int().min(1).optional().describe('The one to end. If it is over, nothing changes.') },
    answer: Rollout,
  }),
  completeRollout: route('POST /agents/{agent}/rollout/complete', {
    summary: 'Activate the candidate now',
    body: which,
    answer: Rollout,
  }),
  stopRollout: route('POST /agents/{agent}/rollout/stop', {
    summary: 'Withdraw the candidate, and keep the active revision',
    body: { ...which, reason: LongText.optional() },
    answer: Rollout,
  }),
};
