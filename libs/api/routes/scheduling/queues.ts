import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { CaseStatus, HIGHEST_PRIORITY, HoldReason } from '#libs/domain/queues/events';
import { asOf, Id, named, ordering, pageOf, paging, Payload, Position, Timestamp } from '../../fields.js';
import { route } from '../../route.js';
import { labels, shownLabels } from '../labels.js';
import { ToolCall } from '../tools/calls.js';

export const Queue = named('Queue', {
  name: z.string(),
  cases: z.record(CaseStatus, z.int()).describe('How many it holds of each status.'),
  createdBy: z.string(),
  createdAt: Timestamp,
});
export type Queue = z.infer<typeof Queue>;

export const Case = named('Case', {
  id: z.string(),
  queue: z.string(),
  status: CaseStatus,
  priority: z.int(),
  input: z.unknown(),
  ...shownLabels,
  run: z.string().nullable().describe('Its latest run.'),
  agent: z.string().nullable(),
  revision: z.int().nullable().describe("That run's, once it has ended."),
  postponedUntil: Timestamp.nullable(),
  heldFor: HoldReason.nullable(),
  addedBy: z.string(),
  addedAt: Timestamp,
});
export type Case = z.infer<typeof Case>;

export const WRITES_SHOWN = 20;

export const Reopening = Case.pick({ id: true, queue: true, status: true })
  .extend({
    position: z.int().describe('At which its last run ended. Send the highest that you have read as `seenThrough`.'),
    erased: z.boolean().describe('Its input was erased, so it cannot be reopened.'),
    writes: z
      .array(ToolCall.omit({ reply: true }))
      .describe(`The latest ${WRITES_SHOWN} real writes of all its runs, on any revision, oldest first.`),
    writesCut: z.boolean().describe('There are more: earlier ones, or those of agents that the token does not reach.'),
  })
  .meta({ id: 'Reopening' });
export type Reopening = z.infer<typeof Reopening>;

const seenThrough = Position.optional().describe(
  'From the preview. A case that made real writes is reopened only if its last run had ended by this position.',
);

export const queueRoutes = {
  createQueue: route('POST /queues', { summary: 'Create a queue', body: { name: Name }, answer: Queue, status: 201 }),
  listQueues: route('GET /queues', {
    summary: 'List the queues',
    query: { ...paging, ...asOf },
    answer: pageOf(Queue),
  }),
  getQueue: route('GET /queues/{queue}', { summary: 'Read a queue', query: asOf, answer: Queue }),
  addCase: route('POST /queues/{queue}/cases', {
    summary: 'Add a case, for whichever revision is active when it is claimed',
    body: {
      input: Payload.optional(),
      ...labels,
      priority: z
        .int()
        .min(-HIGHEST_PRIORITY)
        .max(HIGHEST_PRIORITY)
        .optional()
        .describe('Highest first. 0 by default.'),
    },
    answer: Case,
    status: 201,
  }),
  listCases: route('GET /queues/{queue}/cases', {
    summary: "List a queue's cases",
    query: { status: CaseStatus.optional(), ...ordering, ...paging, ...asOf },
    answer: pageOf(Case),
  }),
  getCase: route('GET /queues/{queue}/cases/{case}', { summary: 'Read a case', query: asOf, answer: Case }),
  previewReopenCase: route('GET /queues/{queue}/cases/{case}/reopen', {
    summary: 'Read the real writes that a case made, which a new run may make again',
    query: asOf,
    answer: Reopening,
  }),
  reopenCase: route('POST /queues/{queue}/cases/{case}/reopen', {
    summary: 'Make a case pending again',
    body: { seenThrough },
    answer: Case,
  }),
  previewReopenHandledCases: route('GET /agents/{agent}/revisions/{revision}/reopen-cases', {
    summary: 'List the cases that an inactive revision left completed, failed or held, with their real writes',
    query: { ...paging, ...asOf },
    answer: pageOf(Reopening),
  }),
  reopenHandledCases: route('POST /agents/{agent}/revisions/{revision}/reopen-cases', {
    summary: 'Reopen the cases that an inactive revision left completed, failed or held, a page at a time',
    description:
      'It passes over the cases that have been reopened since. Read the writes first, by a `GET` of this address, ' +
      'and send the highest `position` that you were shown as `seenThrough`. A case with real writes whose run ' +
      'ended later gets 409 `writes-unseen`.',
    body: {
      limit: paging.limit.describe(`${LIMITS.pageItems} by default.`),
      cursor: Id.optional().describe('The `next` of the call before.'),
      seenThrough,
    },
    answer: z.object({ reopened: z.int(), next: z.string().nullable().describe('Null once none is left.') }),
  }),
};
