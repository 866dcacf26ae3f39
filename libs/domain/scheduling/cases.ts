import { LIMITS } from '#libs/configuration/limits';
import type { Caller } from '../access/caller.js';
import { agents } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { lostItsInput, reopen } from '../queues/decisions.js';
import { cases, findQueue, noSuchQueue } from '../queues/state.js';
import { handledCases } from '../queues/waiting.js';
import { activeRevision, findRevision, findVersion } from '../revisions/state.js';

/** A scoped token reaches the queues that the active revisions of its agents consume. Undefined means all. */
export function queuesInReach(state: RecordReader, caller: Caller): string[] | undefined {
  return caller.agents
    ?.filter((agent) => state.get(agents, [agent])?.activeRevision)
    .flatMap((agent) => findVersion(state, activeRevision(state, agent)).manifest.queues);
}

export function queueInReach(state: RecordReader, caller: Caller, queue: string): string {
  if (queuesInReach(state, caller)?.includes(queue) === false) throw noSuchQueue(queue);
  return findQueue(state, queue).name;
}

export function requireLeft(state: RecordReader, agent: string, revision: number): void {
  if (!['active', 'candidate'].includes(findRevision(state, agent, revision).state)) return;
  throw new Refusal(
    'revision-active',
    `Revision ${revision} of "${agent}" is still in production, so it would only handle its cases again, and repeat their writes. Roll back or activate another revision first.`,
  );
}

/** One page of them, so that a commit stays small. The cursor passes a case once, even if it is handled again meanwhile. */
export function* reopenHandled(
  { state }: Context,
  agent: string,
  revision: number,
  { limit = LIMITS.pageItems, cursor, seenThrough }: { limit?: number; cursor?: string; seenThrough?: number },
): Decision<{ reopened: number; next: string | null }> {
  requireLeft(state, agent, revision);
  const after = cursor === undefined ? undefined : [agent, revision, cursor];
  const found = state.scan(handledCases, [agent, revision], limit + 1, after);
  const handled = found.slice(0, limit);
  const whole = handled.map((id) => recorded(state, cases, [id])).filter((one) => !lostItsInput(state, one));
  for (const one of whole) yield* reopen(state, one, seenThrough);
  return { reopened: whole.length, next: found.length > limit ? (handled.at(-1) ?? null) : null };
}
