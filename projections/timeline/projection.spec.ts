import { expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import type { StoredEvent } from '#libs/event-log/format';
import { tablesInMemory } from '../../test/support/view-tables.js';
import { BLOCK } from './block-index.js';
import { timeline } from './projection.js';

const LENGTH = 3 * BLOCK + 700;
const EDGES = [0, BLOCK - 1, BLOCK, 3 * BLOCK - 1, 3 * BLOCK];

const rows = Array.from({ length: LENGTH }, (_, position) => ({
  position,
  type: position % 997 === 0 ? 'RevisionActivated' : position % 2 ? 'RunStarted' : 'RunFinished',
  actor: position % 1500 === 7 ? 'ops-1' : 'worker',
  subject: `run/${position % 3000}`,
  agent: EDGES.includes(position) ? 'rare' : ['7', '007', undefined][position % 3],
}));

const bounds = [...EDGES, 50, 2 * BLOCK + 9, LENGTH];
const maybe = <Value>(...values: Value[]) => fc.oneof(fc.constant(undefined), fc.constantFrom(...values));
const filters = fc.record({
  agent: maybe<string | string[]>('rare', '7', ['007', 'rare'], ['rare', 'rare'], 'unknown', []),
  type: maybe<string | string[]>('RevisionActivated', 'RunStarted', ['RevisionActivated', 'RunFinished']),
  actor: maybe('ops-1', 'worker'),
  subject: fc.constantFrom(undefined, undefined, undefined, 'run/0'),
});
const slices = fc.record({
  after: maybe(...bounds),
  before: fc.constantFrom(LENGTH, LENGTH, LENGTH, LENGTH, ...bounds),
  descending: fc.boolean(),
  limit: fc.constantFrom(1, 3, 100, LENGTH),
});

test('a filtered page equals a naive scan, across whole blocks and the one in progress', async () => {
  const { db, source } = await tablesInMemory(timeline);
  const open = () => timeline.open({ writing: db, reading: db });
  const time = '2027-01-04T09:30:00.000Z';
  const events = rows.map(({ agent, ...rest }) => ({ event: { ...rest, time, data: agent ? { agent } : {} } }));
  // As after restarts: at a block's last event, at a block's first, and in the middle of one.
  const starts = [0, BLOCK - 1, 2 * BLOCK, 2 * BLOCK + 900];
  starts.forEach((from, index) => open().apply(events.slice(from, starts[index + 1]) as StoredEvent[]));
  const { reader } = open();

  const property = fc.property(filters, slices, (filter, slice) => {
    const { after = -1, before, descending, limit } = slice;
    const wanted = Object.entries(filter).flatMap(([column, match]) =>
      match === undefined ? [] : [[column as 'type', [match].flat()] as const],
    );
    const matching = rows
      .slice(after + 1, before)
      .filter((row) => wanted.every(([column, values]) => values.includes(row[column])))
      .map(({ position }) => position);
    expect(reader.positions(filter, slice).join()).toBe(
      (descending ? matching.reverse() : matching).slice(0, limit).join(),
    );
  });
  fc.assert(property, { seed: 11, numRuns: 400 });

  // Both occur in every whole block, and never together. No block is read.
  const reads = jest.spyOn(Object.getPrototypeOf(db.prepare('SELECT 1')), 'all');
  expect(reader.positions({ type: 'RunFinished', actor: 'ops-1' }, { before: LENGTH, limit: 1 })).toEqual([]);
  expect(reads).not.toHaveBeenCalled();
  reads.mockRestore();
  await source.destroy();
});
