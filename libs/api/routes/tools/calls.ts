import { z } from 'zod';
import { Name } from '#libs/configuration/names';
import { JsonObject } from '#libs/configuration/schema';
import { ApprovalStatus, CallOutcome, CallRefusal, CallStatus } from '#libs/domain/calls/events';
import { Effect } from '#libs/domain/tools/events';
import { asOf, Id, LongText, named, ordering, pageOf, paging, RevisionNumber, Time, Timestamp } from '../../fields.js';
import { route } from '../../route.js';

const ofRun = { id: z.string(), run: z.string(), agent: z.string(), revision: z.int() };

export const ToolCall = named('ToolCall', {
  ...ofRun,
  tool: z.string().nullable(),
  effect: Effect.nullable().describe('Null for a tool that is not in the catalog.'),
  arguments: JsonObject.nullable(),
  status: CallStatus.describe('The first four are those of a real call.'),
  reason: CallRefusal.nullable().describe('Why it was refused.'),
  approval: z.string().nullable(),
  member: z.string().nullable().describe('Whose credential it used.'),
  reply: JsonObject.nullable().describe('An MCP tool result. Kept only with consent to record fixtures.'),
  calledAt: Timestamp,
  finishedAt: Timestamp.nullable(),
  settled: z.object({ by: z.string(), at: Timestamp, reason: z.string().nullable() }).nullable(),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Approval = named('Approval', {
  ...ofRun,
  tool: z.string(),
  arguments: JsonObject.nullable(),
  status: ApprovalStatus.describe('It is voided if its run ends before the call is made.'),
  handling: z
    .enum(['real', 'simulated', 'refused'])
    .nullable()
    .describe('What approving it comes to, as things stand. Null unless it is pending.'),
  requestedAt: Timestamp,
  decidedBy: z.string().nullable(),
  decidedAt: Timestamp.nullable(),
  reason: z.string().nullable().describe('Why it was denied.'),
  call: z.string().nullable().describe('The call that it came to.'),
});
export type Approval = z.infer<typeof Approval>;

const listed = { ...ordering, ...paging, ...asOf };

export const callRoutes = {
  listCalls: route('GET /runs/{run}/calls', {
    summary: "List a run's calls through the gateway",
    query: listed,
    answer: pageOf(ToolCall),
  }),
  listWrites: route('GET /writes', {
    summary: 'List the real writes',
    query: {
      agent: Name.optional(),
      revision: RevisionNumber.optional(),
      run: Id.optional(),
      status: CallStatus.extract(['in-flight', ...CallOutcome.options]).optional(),
      since: Time.optional().describe('Made at or after this time.'),
      until: Time.optional().describe('Made at or before this time.'),
      ...listed,
    },
    answer: pageOf(ToolCall),
  }),
  getWrite: route('GET /writes/{call}', { summary: 'Read a real write', query: asOf, answer: ToolCall }),
  settleWrite: route('POST /writes/{call}/settle', {
    summary: 'Say whether a write with an unknown outcome was made',
    description:
      'After a crash, a node marks its own writes in flight as `unknown` when it starts again. Another node does ' +
      "so 30 seconds after the connector's timeout.",
    body: { outcome: CallOutcome.exclude(['unknown']), reason: LongText.optional() },
    answer: ToolCall,
  }),
  listApprovals: route('GET /approvals', {
    summary: 'List the calls that asked for approval',
    query: { run: Id.optional(), agent: Name.optional(), status: ApprovalStatus.optional(), ...listed },
    answer: pageOf(Approval),
  }),
  getApproval: route('GET /approvals/{approval}', { summary: 'Read an approval', query: asOf, answer: Approval }),
  approveCall: route('POST /approvals/{approval}/approve', {
    summary: 'Let exactly this call be made, once',
    answer: Approval,
  }),
  denyCall: route('POST /approvals/{approval}/deny', {
    summary: 'Refuse this call. Its run goes on',
    body: { reason: LongText.optional().describe('The run is told it.') },
    answer: Approval,
  }),
};
