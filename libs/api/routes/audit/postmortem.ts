import { z } from 'zod';
import { CapabilityChange } from '#libs/configuration/capabilities';
import { FieldChange } from '#libs/configuration/diff';
import { Mode } from '#libs/domain/agents/settings';
import { DisableReason } from '#libs/domain/scheduling/trigger-events';
import { asOf, named, Time, Timestamp } from '../../fields.js';
import { route } from '../../route.js';
import { Figures, RevisionFigures } from '../evaluations.js';
import { ToolCall } from '../tools/calls.js';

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
  .describe('The part of the window for which one revision was active.')
  .meta({ id: 'Period' });
export type Period = z.infer<typeof Period>;

export const Change = named('Change', {
  ...moment,
  kind: z.enum(['activation', 'rollback']),
  revision: z.int(),
  previous: z.int().nullable(),
  name: z.string().nullable(),
  reason: z.string().nullable().describe("An activation's description, or a rollback's reason."),
  savedBy: z.array(z.string()),
  approvedBy: z.string().nullable(),
  diff: z.array(FieldChange).nullable().describe('Null for a first revision, or if a configuration was erased.'),
  capabilityChanges: z.array(CapabilityChange).nullable().describe('Where they are too many, without their items.'),
  mode: Mode.describe('The figures of `before` and `after` count only the runs of this mode.'),
  before: Period.nullable(),
  after: Period,
});
export type Change = z.infer<typeof Change>;

export const Postmortem = named('Postmortem', {
  agent: z.string(),
  since: Timestamp,
  until: Timestamp,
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
  since: Time.optional().describe("Inclusive. By default the agent's creation."),
  until: Time.optional().describe('Inclusive. By default the latest event.'),
  ...asOf,
};

export const postmortemRoutes = {
  getPostmortem: route('GET /agents/{agent}/postmortem', {
    summary: 'Say what changed in a window, and how runs went on each side of each change',
    query,
    answer: Postmortem,
  }),
  getPostmortemMarkdown: route('GET /agents/{agent}/postmortem.md', {
    summary: 'The post-mortem as a Markdown document',
    query,
    answer: z.string(),
    media: 'text/markdown',
  }),
};
