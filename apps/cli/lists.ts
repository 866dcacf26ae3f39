import { allItems } from '#libs/api/client';
import { LIMITS } from '#libs/configuration/limits';

type Pager<Item> = (paging: { cursor?: string; limit: number }) => Promise<{ items: Item[]; next: string | null }>;

/** A list's items across its pages: `collect((page) => client.listRuns({ agent, ...page }), 20)`. */
export async function collect<Item>(pager: Pager<Item>, most = Infinity): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of allItems((cursor) => pager({ cursor, limit: Math.min(most, LIMITS.pageItems) }))) {
    if (items.push(item) === most) break;
  }
  return items;
}
