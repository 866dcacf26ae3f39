import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { FailureCause } from '#libs/domain/runs/events';
import { Payload, Time } from '../fields.js';
import { route } from '../route.js';
import { labelChanges } from './labels.js';
import { SentUsage } from './runs.js';
import { SentSpans } from './spans.js';

/** Many languages write a missing value as null. */
const orNone = <Schema extends z.ZodType>(schema: Schema) =>
  schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();

export const Report = z
  .strictObject({
    id: z
      .guid('Expected a UUID')
      .toLowerCase()
      .describe("A UUID of yours, which in lower case becomes the run's id. Version 7 is the quickest to record."),
    agent: Name,
    revision: z.int().min(1).describe('The one that it used, which must have been in production.'),
    startedAt: Time,
    endedAt: Time,
    outcome: z.enum(['completed', 'failed']),
    input: Payload.optional(),
    output: Payload.optional().describe("A failed run's is its error."),
    cause: orNone(FailureCause),
    steps: orNone(z.array(Payload).max(LIMITS.listItems)).describe('By convention, chat messages.'),
    usage: orNone(SentUsage),
    spans: orNone(SentSpans),
    position: orNone(z.int().min(0)).describe('The `position` of the release that it used.'),
    ...labelChanges,
  })
  .refine(({ startedAt, endedAt }) => startedAt <= endedAt, {
    path: ['endedAt'],
    error: 'A run cannot end before it starts',
  })
  .meta({ id: 'Report' });
export type Report = z.output<typeof Report>;
export type SentReport = z.input<typeof Report>;

export const ReportResult = z.object({
  id: z.string().nullable().describe('As it was sent. Null if that was no short text.'),
  result: z.enum(['recorded', 'duplicate', 'refused']),
  code: z.string().optional().describe('Why it was refused: the code of a problem.'),
  detail: z.string().optional().describe('The same for people.'),
});
export type ReportResult = z.infer<typeof ReportResult>;

/** Each is checked by itself, so that a malformed one refuses no other. */
const Unchecked = z.unknown().meta({ $ref: '#/components/schemas/Report' });

export const reportRoutes = {
  reportRuns: route('POST /reports', {
    summary: 'Record runs that have already happened in your own application',
    description:
      'The answer is 200, with a result for each run, in order. One bad run refuses only itself.\n\n' +
      '| `result` | `code` | Means |\n' +
      '|---|---|---|\n' +
      '| `recorded` | | The run is on the log. |\n' +
      '| `duplicate` | | This agent already has a reported run with that id. The first report stands for good. |\n' +
      '| `refused` | `invalid`, `too-large` | A field is wrong or past a limit, or the run ends before it starts. ' +
      '`detail` says which. |\n' +
      "| `refused` | `not-found` | There is no such revision or agent within the token's reach. |\n" +
      '| `refused` | `never-active` | The revision has never been in production. |\n' +
      '| `refused` | `name-taken` | A run of another agent, or one that was not reported, has that id. |\n\n' +
      'A run takes the mode that the agent had at `position`, or else on arrival. Its `requestedAt` is its ' +
      'arrival, and so is any time that it gives in the future.',
    batch: 'runs',
    body: { runs: z.array(Unchecked).max(LIMITS.listItems) },
    answer: z.object({ items: z.array(ReportResult).describe('One for each run, in order.') }),
  }),
};
