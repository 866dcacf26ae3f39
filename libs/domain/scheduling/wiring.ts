import { findAgent } from '../agents/state.js';
import { notFound, Refusal } from '../kernel/refusal.js';
import type { RecordReader, Table } from '../kernel/state.js';

/** What a schedule and a trigger have in common. */
export interface Wired {
  id: string;
  agent: string;
  /** Rises with each change, whoever makes it. A tick or a delivery is no change. */
  version: number;
  createdBy: string;
  createdAt: string;
}

export function findWired<Item extends Wired>(
  state: RecordReader,
  items: Table<[id: string], Item>,
  kind: string,
  { agent, id }: { agent: string; id: string },
): Item {
  findAgent(state, agent);
  const item = state.get(items, [id]);
  if (item?.agent !== agent) throw notFound(`${kind} ${id} of the agent "${agent}"`);
  return item;
}

export function requireFresh(item: Wired, kind: string, read: number | undefined): void {
  if (read === undefined || read === item.version) return;
  throw new Refusal(
    'stale-version',
    `The ${kind} has changed since you read it, and is at version ${item.version}. Read it again, and make your change on that.`,
    { version: item.version },
  );
}
