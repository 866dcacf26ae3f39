import { z } from 'zod';
import { Severity } from '#libs/configuration/schema';
import { Mode } from '#libs/domain/agents/settings';
import { CallOutcome, CallStatus } from '#libs/domain/calls/events';
import { RunSource, RunStatus } from '#libs/domain/runs/events';
import { Effect } from '#libs/domain/tools/events';
import { asOf, named, ordering, pageOf, paging, ShortText, Time, Timestamp } from '../../fields.js';
import { route } from '../../route.js';
import { IssuesFilter } from '../runs.js';

export const RecalledWrite = named('RecalledWrite', {
  tool: z.string().nullable().describe('Null where only a transcript knew its name, and that was erased.'),
  arguments: z.unknown().describe('Null once erased.'),
  status: CallStatus.extract(['in-flight', ...CallOutcome.options]).describe(
    'From a transcript, it is `unknown` where that holds no result.',
  ),
  source: z.enum(['gateway', 'transcript']).describe("`transcript`: only the run's own word tells of it."),
  effect: Effect.nullable().describe('Null for a tool outside the catalog, which may only have read.'),
});
export type RecalledWrite = z.infer<typeof RecalledWrite>;

export const RecalledRun = named('RecalledRun', {
  run: z.string(),
  user: z.string().nullable(),
  conversation: z.string().nullable(),
  case: z.string().nullable(),
  issues: z.array(Severity).nullable().describe('The severities that it missed. Null unless it is evaluated.'),
  writes: z.array(RecalledWrite),
  status: RunStatus,
  source: RunSource,
  mode: Mode.describe('In which it started.'),
  startedAt: Timestamp,
  stale: z.boolean().describe('It was reported, and started after its revision had been withdrawn.'),
  unread: z.boolean().describe('Its transcript may tell of more writes than are listed or counted.'),
  erased: z.boolean().describe('It has lost some or all of its content.'),
});
export type RecalledRun = z.infer<typeof RecalledRun>;

export const RecallTotals = named('RecallTotals', {
  runs: z.int(),
  users: z.int().describe('The different `user` labels.'),
  writes: z.int().describe('Real writes through the gateway, whatever came of them.'),
  transcriptWrites: z.int().describe('Calls that only transcripts tell of, but for those known to be reads.'),
  stale: z.int(),
  unread: z.int().describe('Runs whose transcripts may tell of more.'),
  erased: z.int().describe('Runs that have lost some or all of their content.'),
  atLeast: z.literal(true).optional().describe('The filters had too many runs to count, so there may be more.'),
});
export type RecallTotals = z.infer<typeof RecallTotals>;

export const recallRoutes = {
  getAftermath: route('GET /agents/{agent}/aftermath', {
    summary: 'Say how much there is to look at, if a revision has been withdrawn since the last release',
    query: asOf,
    answer: z.object({ withdrawn: z.object({ revision: z.int(), totals: RecallTotals }).nullable() }),
  }),
  getRecall: route('GET /agents/{agent}/revisions/{revision}/recall', {
    summary: "List a revision's production runs, with whom they served and what they wrote",
    description:
      'Simulated and refused calls do not count. With a `tool`, a page may be empty and still have a `next`.\n\n' +
      'The `totals` cover all pages, and include erased users and failed writes. With a filter, they count the ' +
      'runs that it keeps, with all their writes, and stop after 10,000 runs with `atLeast: true`.\n\n' +
      'A write that only a transcript tells of has `source: "transcript"`, and counts in `transcriptWrites`. ' +
      'Its `status` is `unknown` where the transcript holds no result. After an erasure it is still counted and ' +
      'found, without its arguments. Where the gateway met a tool in a run, its record counts and the ' +
      "transcript's does not.\n\n" +
      'Runs with steps from version 0.1.0 count as `unread`, though their writes are listed and found. That ' +
      "version's erasures are missing from the total `erased`.",
    query: {
      since: Time.optional().describe('Started at or after this time.'),
      until: Time.optional().describe('Started at or before this time.'),
      tool: ShortText.optional().describe('It really called this tool, or its transcript alone says so.'),
      issues: IssuesFilter.optional().describe(
        'It is evaluated, and missed any criterion, none, or one of this severity.',
      ),
      ...ordering,
      ...paging,
      cursor: z
        .string()
        .regex(/^\d{1,15}((_\d{1,15}){8})?$/, 'Send the `next` of the page before')
        .optional(),
      ...asOf,
    },
    answer: pageOf(RecalledRun).extend({
      totals: RecallTotals.describe(
        'Of all pages. With a filter, of the runs that it kept when the first page was read.',
      ),
    }),
  }),
};
