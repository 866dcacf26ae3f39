import type { Caller } from '../access/caller.js';
import { agents } from '../agents/state.js';
import type { RecordReader } from '../kernel/state.js';
import { findQueue, noSuchQueue } from '../queues/state.js';
import { activeRevision, findVersion } from '../revisions/state.js';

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
