import { EntitySchema } from 'typeorm';
import type { Connections, Projection, View } from '#libs/projection-runner/projection';
import { conditions, type Match, matchesNothing, type Slice, statementCache } from '#libs/projection-runner/statements';

interface Moment {
  position: number;
  /** Milliseconds since 1970. */
  time: number;
  type: string;
  actor: string;
  subject: string;
  agent: string | null;
}

export type TimelineFilter = Partial<Record<'type' | 'actor' | 'subject' | 'agent', Match>>;

export interface Timeline {
  positions(filter: TimelineFilter, slice: Slice & { before: number }): number[];
  /** The last position up to `head` that is no later than this time. -1 if there is none. */
  positionAt(milliseconds: number, head: number): number;
}

const moments = new EntitySchema<Moment>({
  name: 'moments',
  tableName: 'moments',
  columns: {
    position: { type: 'integer', primary: true },
    time: { type: 'integer' },
    type: { type: 'text' },
    actor: { type: 'text' },
    subject: { type: 'text' },
    agent: { type: 'text', nullable: true },
  },
  indices: [['subject'], ['agent', 'type'], ['agent'], ['type'], ['actor']].map((columns) => ({
    name: `by_${columns.join('_')}`,
    columns,
  })),
});

/** Without statistics SQLite takes any index that fits, so the most telling filter chooses. */
function indexFor({ subject, agent, type, actor }: TimelineFilter): string {
  const index =
    subject !== undefined
      ? 'subject'
      : agent !== undefined
        ? type === undefined
          ? 'agent'
          : 'agent_type'
        : type !== undefined
          ? 'type'
          : actor !== undefined && 'actor';
  return index ? `INDEXED BY by_${index}` : '';
}

function open({ writing, reading }: Connections): View<Timeline> {
  const insert = writing.prepare(
    'INSERT INTO moments (position, time, type, actor, subject, agent) VALUES (?, ?, ?, ?, ?, ?)',
  );
  const timeAt = reading.prepare<[number], number>('SELECT time FROM moments WHERE position = ?').pluck();
  const prepare = statementCache<number>(reading);
  return {
    apply(batch) {
      for (const { event } of batch) {
        const { position, time, type, actor, subject, data } = event;
        insert.run(position, Date.parse(time), type, actor, subject, 'agent' in data ? data.agent : null);
      }
    },
    reader: {
      positions(filter, { after = -1, before, descending, limit }) {
        if (matchesNothing(filter)) return [];
        const { sql, values } = conditions(Object.entries(filter));
        const select = `SELECT position FROM moments ${indexFor(filter)} WHERE position > ? AND position < ?${sql}`;
        return prepare(`${select} ORDER BY position ${descending ? 'DESC' : ''} LIMIT ?`)
          .pluck()
          .all(after, before, ...values, limit);
      },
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
  version: 1,
  entities: [moments],
  follows: () => true,
  open,
};
