import type { Event } from '#libs/domain/kernel/event';
import type { Connections, Entity, Projection, View } from '#libs/projection-runner/projection';
import type { Slice } from '#libs/projection-runner/statements';
import { RowInserter } from '#libs/sqlite/rows';
import { blockIndex, BlockIndexer } from './block-index.js';
import { searchIn, type TimelineFilter } from './search.js';

export interface Timeline {
  positions(filter: TimelineFilter, slice: Slice & { before: number }): number[];
  /** The last position up to `head` that is no later than this time. -1 if there is none. */
  positionAt(milliseconds: number, head: number): number;
}

const events: Entity = {
  name: 'events',
  tableName: 'events',
  columns: {
    position: { type: 'integer', primary: true },
    // Milliseconds since 1970.
    time: { type: 'integer' },
    type: { type: 'text' },
    actor: { type: 'text' },
    subject: { type: 'text' },
    agent: { type: 'text', nullable: true },
  },
  indices: [{ name: 'by_subject', columns: ['subject'] }],
};

export function agentOf({ data }: Event): string | null {
  return ('agent' in data ? data.agent : undefined) ?? null;
}

function open({ writing, reading }: Connections): View<Timeline> {
  const inserter = new RowInserter<unknown[]>(writing, 'events', [
    'position',
    'time',
    'type',
    'actor',
    'subject',
    'agent',
  ]);
  const timeAt = reading.prepare<[number], number>('SELECT time FROM events WHERE position = ?').pluck();
  let indexer: BlockIndexer | undefined;
  const indexerAt = (position: number): BlockIndexer => (indexer ??= new BlockIndexer(writing, position));
  return {
    apply(batch) {
      const rows = batch.map(({ event }) => {
        const { position, time, type, actor, subject } = event;
        const agent = agentOf(event);
        indexerAt(position).add({ position, type, actor, agent });
        return [position, Date.parse(time), type, actor, subject, agent];
      });
      inserter.insert(rows);
    },
    forget: () => (indexer = undefined),
    reader: {
      positions: searchIn(reading, indexerAt),
      // Time never runs backwards in a log, so halving finds it with no index to keep up.
      positionAt(milliseconds, head) {
        let [low, high] = [-1, head];
        while (low < high) {
          const middle = Math.ceil((low + high) / 2);
          if ((timeAt.get(middle) ?? Infinity) <= milliseconds) low = middle;
          else high = middle - 1;
        }
        return low;
      },
    },
  };
}

/** What the log can be filtered by, for each position. */
export const timeline: Projection<Timeline> = {
  name: 'timeline',
  version: 5,
  entities: [events, blockIndex],
  follows: () => true,
  open,
};
