import { pacer } from '#libs/clock/pacing';
import type { Entry, Event } from '#libs/domain/kernel/event';
import type { EventLog } from '#libs/event-log/event-log';
import { decodeEntry, parseEntry } from '#libs/event-log/format';
import type { ViewContext } from '#libs/projection-runner/query';
import type { Slice } from '#libs/projection-runner/statements';
import { timeline } from './projection.js';
import type { TimelineFilter } from './search.js';

const BATCH = 500;
const READ_AT_ONCE = 128;

export async function entriesAt(log: Pick<EventLog, 'pick'>, positions: number[]): Promise<Event[]> {
  return (await log.pick(positions)).map((text) => decodeEntry(text).event);
}

/** The query must wait for the timeline. */
export function entriesMatching(
  { views, workspace }: ViewContext,
  filter: TimelineFilter,
  slice: Slice & { before: number },
): Promise<Event[]> {
  return entriesAt(workspace.log, views.reader(timeline).positions(filter, slice));
}

function contentBytesOf(entry: Entry): number {
  if (entry.type === 'SpansReceived') return entry.data.traces.reduce((sum, { bytes }) => sum + bytes, 0);
  return entry.type === 'FileStored' ? entry.data.bytes : 0;
}

/**
 * The same as they were written, and it stops at the entry that takes them past a size. Files and spans count with their
 * bytes. `isWhole` says that the slice holds no more.
 */
export async function entriesUpTo(
  mostBytes: number,
  { views, workspace }: ViewContext,
  filter: TimelineFilter,
  slice: Slice & { before: number },
): Promise<{ entries: Entry[]; isWhole: boolean }> {
  const positions = views.reader(timeline).positions(filter, slice);
  const entries: Entry[] = [];
  const pace = pacer();
  let bytes = 0;
  reading: for (let start = 0; start < positions.length; start += READ_AT_ONCE) {
    await pace();
    for (const text of await workspace.log.pick(positions.slice(start, start + READ_AT_ONCE))) {
      const entry = parseEntry(text);
      entries.push(entry);
      bytes += text.length + contentBytesOf(entry);
      if (bytes > mostBytes) break reading;
    }
  }
  return { entries, isWhole: entries.length === positions.length && positions.length < slice.limit };
}

/** All of them between two exclusive positions, letting other work in between batches. */
export async function* allEntriesMatching(
  context: ViewContext,
  filter: TimelineFilter,
  { after, before }: { after: number; before: number },
): AsyncGenerator<Event[], void> {
  const pace = pacer();
  for (let from: number | undefined = after; from !== undefined; await pace()) {
    const entries = await entriesMatching(context, filter, { after: from, before, limit: BATCH });
    yield entries;
    from = entries[BATCH - 1]?.position;
  }
}
