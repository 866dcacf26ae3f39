import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Fold } from '#libs/domain/kernel/fold';
import { table } from '#libs/domain/kernel/state';
import type { StoredEvent } from '#libs/event-log/format';
import { tablesInMemory } from '../../test/support/view-tables.js';
import { foldedProjection } from './folded.js';
import { listing } from './listing.js';

/** Owners that SQLite would take for one another if it converted them. */
const OWNERS: Record<string, string> = { a: '7', b: '007', c: '7', d: '7.0', e: '7' };
const KEYS = Object.keys(OWNERS);

interface Item {
  key: string;
  status: string | undefined;
  changes: number;
}

const marksOf = ({ changes }: Item) => ['new', 'used', 'worn'].slice(0, changes / 2);

const items = table<[key: string], Item>('items');
/** The same records, in a table without a listing. */
const copies = table<[key: string], Item>('copies');
const itemList = listing(items, {
  fixed: { owner: ({ key }) => OWNERS[key] },
  changing: { status: ({ status }) => status },
  sets: { mark: marksOf },
  options: { owner: [...new Set(Object.values(OWNERS))] },
  indexes: [['owner'], ['owner', 'status']],
});

const status = fc.constantFrom('open', 'done', undefined);
/** One event puts a key once or twice, or deletes it. */
const change = fc.record({
  key: fc.constantFrom(...KEYS),
  puts: fc.array(status, { maxLength: 2 }),
  endsBatch: fc.boolean(),
});
type Change = typeof change extends fc.Arbitrary<infer Value> ? Value : never;

const fold: Fold = {
  CommandAcknowledged(state, event) {
    const { key, puts } = event.data as Change;
    if (puts.length === 0) state.delete(items, [key]);
    for (const status of puts)
      state.put(items, [key], { key, status, changes: (state.get(items, [key])?.changes ?? 0) + 1 });
    const record = state.get(items, [key]);
    if (record) state.put(copies, [key], record);
    else state.delete(copies, [key]);
  },
};
const projection = foldedProjection({
  name: 'items',
  version: 1,
  folds: [fold],
  tables: [copies],
  listings: [itemList],
});

/** The records at a position, in the order in which they appeared, from nothing but a replay. */
function replayed(changes: Change[], position: number) {
  const held = new Map<string, { born: number; record: Item }>();
  changes.slice(0, position + 1).forEach(({ key, puts }, at) => {
    const { born = at, record } = held.get(key) ?? {};
    if (puts.length === 0) held.delete(key);
    else held.set(key, { born, record: { key, status: puts.at(-1), changes: (record?.changes ?? 0) + puts.length } });
  });
  return held;
}

const query = fc.record({
  where: fc.record({
    owner: fc.constantFrom(undefined, undefined, '7', ['007', '7.0'], []),
    status: fc.constantFrom(undefined, 'open', 'done', ['open', 'done']),
    mark: fc.constantFrom(undefined, undefined, 'new', 'used'),
  }),
  after: fc.constantFrom(-1, -1, 2, 9),
  before: fc.constantFrom(Infinity, Infinity, 6, 15),
  descending: fc.boolean(),
  limit: fc.integer({ min: 1, max: 5 }),
});

test('records and lists equal a naive replay at every position, however events fall into batches', async () => {
  const { db, source } = await tablesInMemory(projection);

  const histories = fc.array(change, { maxLength: 30, size: 'max' });
  const property = fc.property(histories, fc.array(query, { minLength: 3, maxLength: 3 }), (changes, queries) => {
    db.exec('DELETE FROM items; DELETE FROM copies; DELETE FROM items_list; DELETE FROM items_list_mark');
    const open = () => projection.open({ writing: db, reading: db });
    let view = open();
    let batch: StoredEvent[] = [];
    changes.forEach((data, position) => {
      batch.push({ event: { type: 'CommandAcknowledged', position, data } } as unknown as StoredEvent);
      if (!data.endsBatch && position < changes.length - 1) return;
      view.apply(batch);
      batch = [];
      // Sometimes with what it has cached, and sometimes as after a restart.
      if (position % 3 === 0) view = open();
      expect(view.reader.get(items, [data.key], position)).toEqual(replayed(changes, position).get(data.key)?.record);
    });

    for (let position = -1; position < changes.length; position++) {
      const held = replayed(changes, position);
      for (const kept of [items, copies]) {
        expect(KEYS.map((key) => view.reader.get(kept, [key], position))).toEqual(
          KEYS.map((key) => held.get(key)?.record),
        );
      }
      for (const asked of queries) {
        const fits = (match: unknown, value: unknown) => match === undefined || [match].flat().includes(value);
        const matching = [...held.values()].filter(
          ({ born, record }) =>
            born > asked.after &&
            born < asked.before &&
            fits(asked.where.owner, OWNERS[record.key]) &&
            fits(asked.where.status, record.status) &&
            (!asked.where.mark || marksOf(record).includes(asked.where.mark)),
        );
        const listed = view.reader.list(itemList, asked, position).map(({ born, record }) => ({ born, record }));
        expect(listed).toEqual((asked.descending ? matching.reverse() : matching).slice(0, asked.limit));
      }
    }
  });
  fc.assert(property, { seed: 3, numRuns: 150 });
  await source.destroy();
});
