import type { Event } from '#libs/domain/events';
import type { EventLog } from '#libs/event-log/event-log';
import { decodeEntry } from '#libs/event-log/format';
import type { Slice } from '#libs/projection-runner/statements';
import { timeline, type TimelineFilter } from '#projections/timeline/projection';
import type { QueryContext } from '../bus/endpoint.js';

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
