import { accessEvents } from './access/events.js';
import { signInEvents } from './access/sign-in-events.js';
import { agentEvents } from './agents/events.js';
import { auditEvents } from './audit/events.js';
import { approvalEvents, callEvents } from './calls/events.js';
import { derivationEvents, evaluationEvents } from './evaluations/events.js';
import { fileEvents } from './files/events.js';
import type { EventVersion } from './kernel/define-event.js';
import type { Entry } from './kernel/event.js';
import { alertEvents, subscriptionEvents } from './notices/events.js';
import { proposalEvents } from './proposals/events.js';
import { queueEvents } from './queues/events.js';
import { releaseEvents, stagingEvents } from './releases/events.js';
import { guardEvents } from './releases/guard-events.js';
import { rolloutEvents } from './releases/rollout-events.js';
import { revisionEvents } from './revisions/events.js';
import { runEvents } from './runs/events.js';
import { scheduleEvents } from './scheduling/schedule-events.js';
import { triggerEvents } from './scheduling/trigger-events.js';
import { credentialEvents, toolEvents } from './tools/events.js';
import { traceEvents } from './traces/events.js';
import { trialEvents } from './trials/events.js';
import { workspaceEvents } from './workspace/events.js';

export const EVENTS = {
  ...workspaceEvents,
  ...accessEvents,
  ...signInEvents,
  ...auditEvents,
  ...agentEvents,
  ...fileEvents,
  ...revisionEvents,
  ...releaseEvents,
  ...stagingEvents,
  ...toolEvents,
  ...credentialEvents,
  ...runEvents,
  ...traceEvents,
  ...callEvents,
  ...approvalEvents,
  ...evaluationEvents,
  ...derivationEvents,
  ...trialEvents,
  ...guardEvents,
  ...rolloutEvents,
  ...scheduleEvents,
  ...triggerEvents,
  ...queueEvents,
  ...alertEvents,
  ...subscriptionEvents,
  ...proposalEvents,
};

type AllEvents = typeof EVENTS;

declare module './kernel/event.js' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface EventDefinitions extends AllEvents {}
}

/** Each type's versions, from 1 on. */
export const VERSIONS = new Map(
  Object.entries(EVENTS).map(([type, event]): [string, EventVersion[]] => [type, [...event.earlier, event]]),
);

export function subjectOf({ type, data }: Pick<Entry, 'type' | 'data'>): string {
  const field = EVENTS[type].subject;
  return field === undefined ? 'workspace' : `${field}/${(data as Record<string, string>)[field]}`;
}
