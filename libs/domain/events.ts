import { z } from 'zod';
import { accessEvents } from './access/events.js';
import { agentEvents } from './agents/events.js';
import { auditEvents } from './audit/events.js';
import { approvalEvents } from './calls/approval-events.js';
import { callEvents } from './calls/events.js';
import { derivationEvents, evaluationEvents } from './evaluations/events.js';
import { fileEvents } from './files/events.js';
import { alertEvents } from './notices/events.js';
import { proposalEvents } from './proposals/events.js';
import { queueEvents } from './queues/events.js';
import { guardEvents } from './releases/guard-events.js';
import { stagingEvents } from './releases/staging-events.js';
import { revisionEvents } from './revisions/events.js';
import { runEvents } from './runs/events.js';
import { scheduleEvents } from './scheduling/schedule-events.js';
import { triggerEvents } from './scheduling/trigger-events.js';
import { credentialEvents } from './tools/credential-events.js';
import { toolEvents } from './tools/events.js';
import { workspaceEvents } from './workspace/events.js';

export const EVENTS = {
  ...workspaceEvents,
  ...accessEvents,
  ...auditEvents,
  ...agentEvents,
  ...fileEvents,
  ...revisionEvents,
  ...stagingEvents,
  ...toolEvents,
  ...credentialEvents,
  ...runEvents,
  ...callEvents,
  ...approvalEvents,
  ...evaluationEvents,
  ...derivationEvents,
  ...guardEvents,
  ...scheduleEvents,
  ...triggerEvents,
  ...queueEvents,
  ...alertEvents,
  ...proposalEvents,
};

export type EventType = keyof typeof EVENTS;

/** What every entry has, whatever its type. */
export const Envelope = z.object({
  workspace: z.string(),
  position: z.int(),
  version: z.int(),
  time: z.string(),
  clock: z.string().optional().describe("What the server's clock said, where `time` had to differ from it."),
  actor: z.string().describe('A member, or a part of Revline, whose name then begins with "@".'),
  via: z.literal('assistant').optional().describe("The member's assistant did it, through the MCP endpoint."),
  command: z.string().describe('Shared by the events of one command.'),
  subject: z.string(),
  request: z
    .object({ key: z.string(), fingerprint: z.string(), outcome: z.unknown().optional() })
    .optional()
    .describe('Keyed hashes of the Idempotency-Key and the request, and the ids that a repeat is answered with.'),
});
export type Envelope = z.infer<typeof Envelope>;

export type DataOf<Type extends EventType> = z.infer<(typeof EVENTS)[Type]['data']>;
export type SealsOf<Type extends EventType> = z.infer<(typeof EVENTS)[Type]['seals']>;

/** An entry of the log. */
export type Event<Type extends EventType = EventType> = {
  [T in Type]: Envelope & { type: T; data: DataOf<T>; seals: SealsOf<T> };
}[Type];

/** What a decision yields. The writer adds the envelope. */
export type NewEvent = {
  [T in EventType]: { type: T; data: DataOf<T> } & (Record<string, never> extends SealsOf<T>
    ? { seals?: SealsOf<T> }
    : { seals: SealsOf<T> });
}[EventType];

export function subjectOf({ type, data }: NewEvent): string {
  const field = EVENTS[type].subject;
  return field === undefined ? 'workspace' : `${field}/${(data as Record<string, string>)[field]}`;
}
