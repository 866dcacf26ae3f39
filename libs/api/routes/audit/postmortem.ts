import { z } from 'zod';
import { CapabilityChange } from '#libs/configuration/capabilities';
import { FieldChange } from '#libs/configuration/diff';
import { Mode } from '#libs/domain/agents/settings';
import { DisableReason } from '#libs/domain/scheduling/trigger-events';
import { Evidence } from '#libs/statistics/evidence';
import { asOf, named, RevisionNumber, Time, Timestamp } from '../../fields.js';
import { route } from '../../route.js';
import { Figures, RevisionFigures } from '../evaluations.js';
import { Rollout } from '../releases/rollouts.js';
import { ToolCall } from '../tools/calls.js';
import { TrialSummary } from '../trials.js';
import { RecallTotals } from './recall.js';

const moment = { position: z.int(), time: Timestamp, actor: z.string() };

export const PeriodFigures = z.object({
  runs: z.int().describe('Production runs that started in the period, whenever they ended.'),
  completed: z.int(),
  failed: z.int(),
  failureRate: z.number().nullable().describe('Of those that completed or failed. Null if there are none.'),
  ...Figures.shape,
  bySeverity: RevisionFigures.shape.bySeverity,
});
export type PeriodFigures = z.infer<typeof PeriodFigures>;

export const Period = z
  .object({
    revision: z.int(),
    since: Timestamp,
    until: Timestamp,
    ...PeriodFigures.shape,
    byMode: z.record(Mode, PeriodFigures).describe('The same, by the mode in which the runs started.'),
  })
  .describe('The part of the window for which one revision was active, or the candidate.')
  .meta({ id: 'Period' });
export type Period = z.infer<typeof Period>;

/** What brought a revision into production. */
export const Entrance = z.object({
  ...moment,
  kind: z.enum(['activation', 'rollback', 'rollout']),
  revision: z.int(),
  previous: z.int().nullable(),
  name: z.string().nullable(),
  reason: z.string().nullable().describe("A release's description, or a rollback's reason."),
  savedBy: z.array(z.string()),
  approvedBy: z.string().nullable(),
  diff: z.array(FieldChange).nullable().describe('Null for a first revision, or if a configuration was erased.'),
  capabilityChanges: z.array(CapabilityChange).nullable().describe('Where they are too many, without their items.'),
});
export type Entrance = z.infer<typeof Entrance>;

export const Change = named('Change', {
  ...Entrance.shape,
  kind: Entrance.shape.kind.exclude(['rollout']),
  mode: Mode.describe('The figures of `before` and `after` count only the runs of this mode.'),
  before: Period.nullable(),
  after: Period,
});
export type Change = z.infer<typeof Change>;

export const Incident = named('Incident', {
  revision: z.int(),
  release: Entrance,
  trial: TrialSummary.nullable().describe('The latest of its hash that had concluded by its release.'),
  firstBadRun: z
    .object({ run: z.string(), startedAt: Timestamp, failed: z.boolean() })
    .nullable()
    .describe('The first to start of those that failed or had an issue.'),
  end: z
    .object({
      ...moment,
      kind: z.enum(['rollback', 'rollout-stopped', 'replaced']),
      reason: z.string().nullable(),
      evidence: Evidence.nullable().describe('Where a guard or a rollout withdrew it.'),
    })
    .nullable()
    .describe('Null while it is in production.'),
  mode: Mode.describe('`figures` and `baseline` count only the runs of this mode.'),
  figures: PeriodFigures.describe('Since that release.'),
  baseline: PeriodFigures.nullable().describe('Of all runs of the revision that was active until then.'),
  totals: RecallTotals.describe("Those of the revision's recall list."),
});
export type Incident = z.infer<typeof Incident>;

export const OtherChange = named('OtherChange', {
  ...moment,
  actor: z.string().nullable().describe("Null where a scoped token may not read the workspace's event."),
  kind: z.enum(['catalog', 'judge', 'credentials', 'wiring', 'downtime']),
  text: z.string(),
});
export type OtherChange = z.infer<typeof OtherChange>;

export const Postmortem = named('Postmortem', {
  agent: z.string(),
  since: Timestamp,
  until: Timestamp,
  summary: z.array(z.string()).describe('The answer, in a few computed paragraphs.'),
  incident: Incident.nullable().describe(
    'The revision that was asked for, or else the last one withdrawn in the window, or else the last one released in it.',
  ),
  rates: z
    .object({
      mode: Mode.describe('Live, unless only dry runs ended in the window.'),
      points: z.array(
        z.object({
          since: Timestamp,
          until: Timestamp,
          ...RevisionFigures.pick({ revision: true, runs: true, failed: true, evaluated: true, withIssues: true })
            .shape,
        }),
      ),
    })
    .describe("Each revision's runs of one mode, by the part of the window in which they ended."),
  otherChanges: z.array(OtherChange).describe('At most the latest 100 of each kind.'),
  rollouts: z.array(
    z.object({
      ...Entrance.shape,
      ...Rollout.pick({ status: true, verdict: true }).shape,
      candidate: Period,
    }),
  ),
  timeline: z
    .array(z.object({ ...moment, type: z.string(), data: z.record(z.string(), z.unknown()) }))
    .describe(
      "The agent's events, but for those of single runs, ticks, alerts and edits. At most the latest 1,000, or 2 MiB.",
    ),
  timelineCut: z.boolean().describe('Earlier events of the window were left out.'),
  periods: z.array(Period),
  changes: z.array(Change),
  writes: z
    .array(ToolCall.omit({ arguments: true, reply: true }))
    .describe('The real writes, at most the latest 1,000. `GET /writes` has them all, with their arguments.'),
  writesCut: z.boolean().describe('Earlier writes of the window were left out.'),
  triggersDisabled: z
    .array(
      z.object({
        ...moment,
        trigger: z.string(),
        reason: DisableReason,
        queue: z.string().nullable(),
        revision: z.int().nullable().describe('The revision that does not consume the queue.'),
      }),
    )
    .describe('At most the latest 1,000.'),
});
export type Postmortem = z.infer<typeof Postmortem>;

const query = {
  revision: RevisionNumber.optional().describe(
    'Tells of this revision, by default in a window around its time in production.',
  ),
  since: Time.optional().describe("Inclusive. By default the agent's creation."),
  until: Time.optional().describe('Inclusive. By default the latest event.'),
  ...asOf,
};

export const postmortemRoutes = {
  getPostmortem: route('GET /agents/{agent}/postmortem', {
    summary: 'Say what changed in a window, and how runs went on each side of each change',
    description:
      'A run counts for the period in which it started, whenever it ended or was reported, but the chart goes ' +
      'by when runs ended. The two sides of a change count only runs of one `mode`.\n\n' +
      'It lists the periods of each revision, the triggers that were disabled, and the latest 1,000 writes ' +
      "through the gateway. The timeline has the agent's latest 1,000 events, without those of single runs, " +
      'ticks, alerts and edits. "What else changed" has the latest 100 changes each to the catalog, the default ' +
      "judge's model, credentials, wiring and downtime. A scoped token gets no details of the workspace's.\n\n" +
      'A diff that passes its share of 4 MiB says so in `cut`. It loses `before` and `after`, and then the end ' +
      'of its patch, and too many capability changes lose their items. `revline diff` shows a change whole.',
    query,
    answer: Postmortem,
  }),
  getPostmortemMarkdown: route('GET /agents/{agent}/postmortem.md', {
    summary: 'The post-mortem as a Markdown document',
    query,
    answer: z.string(),
    media: 'text/markdown',
  }),
  getPostmortemHtml: route('GET /agents/{agent}/postmortem.html', {
    summary: 'The post-mortem as one self-contained page',
    query,
    answer: z.string(),
    media: 'text/html',
  }),
};
