import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Event } from '#libs/domain/events';
import type { EventLog } from '#libs/event-log/event-log';
import { decodeEntry } from '#libs/event-log/format';
import type { Slice } from '#libs/projection-runner/statements';
import { timeline } from '#projections/timeline/projection';
import type { TimelineFilter } from '#projections/timeline/search';
import type { QueryContext } from '../bus/endpoint.js';

const BATCH = 500;

export async function entriesAt(log: EventLog, positions: number[]): Promise<Event[]> {
  return (await log.pick(positions)).map((text) => decodeEntry(text).event);
}

/** The query must wait for the timeline. */
export function entriesMatching(
  { views, workspace }: Pick<QueryContext, 'views' | 'workspace'>,
  filter: TimelineFilter,
  slice: Slice & { before: number },
): Promise<Event[]> {
  return entriesAt(workspace.log, views.reader(timeline).positions(filter, slice));
}

/** All of them between two exclusive positions, letting other work in between batches. */
export async function* allEntriesMatching(
  context: Pick<QueryContext, 'views' | 'workspace'>,
  filter: TimelineFilter,
  { after, before }: { after: number; before: number },
): AsyncGenerator<Event[], void> {
  for (let from: number | undefined = after; from !== undefined; await nextTurn()) {
    const entries = await entriesMatching(context, filter, { after: from, before, limit: BATCH });
    yield entries;
    from = entries[BATCH - 1]?.position;
  }
}
