import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { CaseStatus, HIGHEST_PRIORITY, HoldReason } from '#libs/domain/queues/events';
import { asOf, Id, ofRevision, ordering, pageOf, paging, Payload, Timestamp } from '../fields.js';
import { route } from '../route.js';

export const Queue = z
  .object({
    name: z.string(),
    cases: z.record(CaseStatus, z.int()).describe('How many it holds of each status.'),
    createdBy: z.string(),
    createdAt: Timestamp,
  })
  .meta({ id: 'Queue' });
export type Queue = z.infer<typeof Queue>;

export const Case = z
  .object({
    id: z.string(),
    queue: z.string(),
    status: CaseStatus,
    priority: z.int(),
    input: z.unknown(),
    run: z.string().nullable().describe('Its latest run.'),
    agent: z.string().nullable(),
    revision: z.int().nullable().describe("That run's, once it has ended."),
    postponedUntil: Timestamp.nullable(),
    heldFor: HoldReason.nullable(),
    addedBy: z.string(),
    addedAt: Timestamp,
  })
  .meta({ id: 'Case' });
export type Case = z.infer<typeof Case>;

const ofQueue = { queue: Name };
const onCase = { params: { ...ofQueue, case: Id }, answer: Case };

export const queueRoutes = {
  createQueue: route('POST /queues', { summary: 'Create a queue', body: { name: Name }, answer: Queue, status: 201 }),
  listQueues: route('GET /queues', {
    summary: 'List the queues',
    query: { ...paging, ...asOf },
    answer: pageOf(Queue),
  }),
  getQueue: route('GET /queues/{queue}', { summary: 'Read a queue', params: ofQueue, query: asOf, answer: Queue }),
  addCase: route('POST /queues/{queue}/cases', {
    summary: 'Add a case, for whichever revision is active when it is claimed',
    params: ofQueue,
    body: {
      input: Payload.optional(),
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
    params: ofQueue,
    query: { status: CaseStatus.optional(), ...ordering, ...paging, ...asOf },
    answer: pageOf(Case),
  }),
  getCase: route('GET /queues/{queue}/cases/{case}', { summary: 'Read a case', ...onCase, query: asOf }),
  reopenCase: route('POST /queues/{queue}/cases/{case}/reopen', { summary: 'Make a case pending again', ...onCase }),
  reopenHandledCases: route('POST /agents/{agent}/revisions/{revision}/reopen-cases', {
    summary: 'Reopen the cases that a revision left completed, failed or held, a page at a time',
    params: ofRevision,
    body: {
      limit: paging.limit.describe(`${LIMITS.pageItems} by default.`),
      cursor: Id.optional().describe('The `next` of the call before.'),
    },
    answer: z.object({ reopened: z.int(), next: z.string().nullable().describe('Null once none is left.') }),
  }),
};
