import { pacer } from '#libs/clock/pacing';
import { LIMITS } from '#libs/configuration/limits';
import type { Sealable } from '#libs/domain/kernel/sealed';
import type { ListQuery } from './list-index.js';
import type { Listing } from './listing.js';
import type { Snapshot } from './snapshot.js';
import type { Slice } from './statements.js';

const OPENED_AT_ONCE = 8;

export interface Paging {
  limit?: number;
  cursor?: string;
  order?: 'asc' | 'desc';
}

/** A list whose items are still sealed. Where it ends depends on their size, which only opening them tells. */
export class Page<Item> {
  /** `rows` holds one more than a page where there is more, as `sliceOf` asks for, unless `goesOn` says so. */
  constructor(
    private readonly rows: { cursor: number; item: Item }[],
    private readonly paging: Paging,
    private readonly goesOn = false,
  ) {}

  async open(content: {
    open<Value>(answer: Sealable<Value>): Promise<Value>;
  }): Promise<{ items: unknown[]; next: string | null }> {
    const count = Math.min(this.rows.length, pageSize(this.paging));
    const items: unknown[] = [];
    let bytes = 0;
    const pace = pacer();
    filling: while (items.length < count) {
      await pace();
      const sealed = this.rows
        .slice(items.length, Math.min(count, items.length + OPENED_AT_ONCE))
        .map(({ item }) => item);
      for (const item of await content.open<unknown[]>(sealed)) {
        bytes += Buffer.byteLength(JSON.stringify(item));
        if (bytes > LIMITS.pageBytes && items.length > 0) break filling;
        items.push(item);
      }
    }
    const isLast = items.length === this.rows.length && !this.goesOn;
    return { items, next: isLast ? null : String(this.rows[items.length - 1]?.cursor) };
  }
}

export function pageSize({ limit = LIMITS.defaultPageItems }: Paging): number {
  return limit;
}

/** The positions that a page covers, within exclusive bounds. */
export function sliceOf(paging: Paging, { after = -1, before = Infinity }: Omit<Slice, 'limit'> = {}): Required<Slice> {
  const descending = paging.order === 'desc';
  const cursor = paging.cursor === undefined ? undefined : Number(paging.cursor);
  return {
    after: descending ? after : Math.max(after, cursor ?? -1),
    before: descending ? Math.min(before, cursor ?? Infinity) : before,
    descending,
    limit: pageSize(paging) + 1,
  };
}

/** A page of a short list that is in hand whole. */
export function pageOfAll<Item>(items: Item[], paging: Paging): Page<Item> {
  const rows = items.map((item, cursor) => ({ cursor, item }));
  return new Page(rows.slice(Number(paging.cursor ?? -1) + 1), paging);
}

export function listPage<Value, Column extends string, Item>(
  views: Snapshot,
  listing: Listing<Value, Column>,
  paging: Paging,
  query: Omit<ListQuery<NoInfer<Column>, NoInfer<Value>>, 'limit'>,
  present: (record: Value) => Item,
): Page<Item> {
  const listed = views.list(listing, { ...query, ...sliceOf(paging, query) });
  return new Page(
    listed.map(({ position, record }) => ({ cursor: position, item: present(record) })),
    paging,
  );
}
