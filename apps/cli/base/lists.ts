import { allItems, type Client } from '#libs/api/client';
import { LIMITS } from '#libs/configuration/limits';
import { isShortId } from '#libs/wording/words';
import { isProblem } from './errors.js';
import { warn } from './output/terminal.js';

type Pager<Item> = (paging: { cursor?: string; limit: number }) => Promise<{ items: Item[]; next: string | null }>;

/** A list's items across its pages: `collect((page) => client.listRuns({ agent, ...page }), 20)`. */
export async function collect<Item>(pager: Pager<Item>, most = Infinity): Promise<Item[]> {
  const items: Item[] = [];
  const limit = (): number => Math.min(most - items.length, LIMITS.pageItems);
  for await (const item of allItems((cursor) => pager({ cursor, limit: limit() }))) {
    if (items.push(item) === most) break;
  }
  return items;
}

/** The last items of a list that pages newest first, oldest first. */
export async function latest<Item>(
  pager: Pager<Item>,
  limit: number,
): Promise<{ items: Item[]; warnIfCut: () => void }> {
  const newest = await collect(pager, limit + 1);
  return {
    items: newest.slice(0, limit).reverse(),
    warnIfCut() {
      if (newest.length > limit) warn(`These are the latest ${limit}. --limit shows more.`);
    },
  };
}

/** A filter matches nothing for a mistyped name too, which must not pass for "nothing happened". */
export async function requireKnownAgent(client: Client, agent: string | undefined): Promise<void> {
  if (agent === undefined) return;
  await client.getAgent({ agent }).catch((error: unknown) => {
    if (!isProblem(error, 'forbidden')) throw error;
  });
}

/** The server takes a short id anywhere. This is for a command that compares or stores the id itself. */
export async function wholeRunId(client: Client, run: string): Promise<string> {
  return isShortId(run) ? (await client.getRun({ run })).id : run;
}
