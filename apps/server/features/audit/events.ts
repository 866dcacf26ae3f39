import { routes } from '#libs/api/routes';
import { accessView } from '#projections/access/projection';
import { entriesUpTo } from '#projections/timeline/entries';
import { presentEvent } from '#projections/timeline/present';
import { timeline } from '#projections/timeline/projection';
import { eventQueries, filterFor, momentQueries } from '#projections/timeline/queries';
import { positionsWithin, type Window } from '#projections/timeline/window';
import { query, serve } from '../../platform/bus/endpoint.js';
import type { Interest } from '../../platform/bus/event-alarms.js';
import { Feed } from '../../platform/bus/feed.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { pastTheHead } from '../../platform/workspaces/views.js';

const PULLED_AT_ONCE = 256;
const PULLED_BYTES = 256 * 1024;
/** Every open console follows the head, and must not add to the cost of each command. */
const HEAD_REST_MILLISECONDS = 500;

function endOf({ before, until }: Window): Interest['isEndedBy'] {
  if (before === undefined && until === undefined) return undefined;
  return ({ position, time }) => position + 1 >= (before ?? Infinity) || (until !== undefined && time > until);
}

@Handlers()
export class EventHandlers {
  readonly queries = serve('readEntries', eventQueries);

  readonly moments = serve('member', momentQueries);

  readonly streamHead = query(routes.streamHead, {
    permission: 'member',
    views: [],
    answer: ({ views: { position: head } }) =>
      new Feed(
        head - 1,
        ({ views: { position } }) =>
          Promise.resolve({ messages: [{ id: position, data: { position } }], through: position, last: false }),
        () => ({ filters: [{}] }),
        HEAD_REST_MILLISECONDS,
      ),
  });

  readonly streamEvents = query(routes.streamEvents, {
    permission: 'readEntries',
    views: [timeline, accessView],
    answer({ views: { position: head } }, input) {
      const start = input.lastEventId ?? input.after ?? -1;
      // Waiting for it would skip whatever is written up to there, as after a backup was restored.
      if (start > head) throw pastTheHead(input.lastEventId === undefined ? 'after' : 'Last-Event-ID', start, head);
      return new Feed(
        start,
        async (context, after) => {
          const { views, caller } = context;
          const window = positionsWithin(views, { ...input, after });
          const { entries, isWhole } = await entriesUpTo(PULLED_BYTES, context, filterFor(caller, input), {
            ...window,
            limit: PULLED_AT_ONCE,
          });
          const cutAt = isWhole ? undefined : entries.at(-1)?.position;
          return {
            messages: entries.map((entry) => ({
              id: entry.position,
              data: presentEvent(context, entry, input.content),
            })),
            through: cutAt ?? views.position,
            last: cutAt === undefined && (window.before <= views.position || window.before === input.before),
          };
        },
        (caller) => ({ filters: [filterFor(caller, input)], isEndedBy: endOf(input) }),
      );
    },
  });
}
