import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name, normalText } from '#libs/configuration/names';
import { EVENTS } from '#libs/domain/events';
import { Envelope, type EventType } from '#libs/domain/kernel/event';
import { Piece, Seal } from '#libs/domain/kernel/sealed';
import { asOf, Flag, Id, named, ordering, pageOf, paging, Position, Time, Timestamp } from '../../fields.js';
import { route } from '../../route.js';
import { SERVER_SENT, streamOf } from '../../server-sent.js';
import { Description } from '../people.js';

export const LoggedEvent = named('LoggedEvent', {
  entry: Envelope.extend({
    type: z.string().describe('What happened.'),
    data: z.record(z.string(), z.unknown()).describe('Names, numbers, states and keyed hashes.'),
    seals: z.record(z.string(), Seal).describe('The seal of each piece, by name.'),
  }),
  content: z.record(z.string(), Piece).describe('The piece for each name in `entry.seals`, unless erased or withheld.'),
  person: Description.optional().describe("Who the actor was by then, from the member's last `MemberDescribed`."),
});
export type LoggedEvent = z.infer<typeof LoggedEvent>;

const TypeName = z.enum(Object.keys(EVENTS) as EventType[]).meta({ id: 'EventType' });

export const eventFilters = {
  agent: Name.optional(),
  run: Id.optional(),
  subject: normalText(LIMITS.itemNameLength).optional().describe('Such as "agent/invoices" or "member/ops-1".'),
  type: z
    .union([TypeName, z.array(TypeName).min(1).max(LIMITS.listItems)], {
      error: 'Not a type of event. docs/reference/events.md lists them',
    })
    .optional()
    .describe('Give it again for more.'),
  actor: normalText(LIMITS.nameLength).optional(),
  after: Position.optional().describe('Only later positions.'),
  before: Position.optional().describe('Only earlier positions.'),
  since: Time.optional().describe('Inclusive.'),
  until: Time.optional().describe('Inclusive.'),
  content: Flag.optional().describe(
    'False leaves every `content` empty, as it is for a token that is limited to that.',
  ),
};

const Head = named('Head', { position: z.int() });

export const eventRoutes = {
  listEvents: route('GET /events', {
    summary: 'Read the log',
    description:
      "An operator reads it without other members' unsaved edits. With `content=false`, or a token that is limited to that, each event has its whole entry and an empty `content`.",
    query: {
      ...eventFilters,
      only: z.literal('changes').optional().describe('Leave out what comes with each run, tick, alert or keystroke.'),
      ...ordering,
      ...paging,
    },
    answer: pageOf(LoggedEvent),
  }),
  streamEvents: route('GET /events/stream', {
    summary: "Follow the log as server-sent events. A message's id is its position, and its data the event",
    description: [
      'It takes the filters of `GET /events`, and begins at position 0, or past `after` or `Last-Event-ID`. A position past the head gets 422. A comment every 15 seconds keeps the connection alive. The stream ends when the server stops, the token ends, or the log passes `before` or `until`.',
      '',
      'The server reads only as fast as you do. If too many readers stall, it disconnects some, who resume from their last `id`.',
    ].join('\n'),
    query: eventFilters,
    raw: { lastEventId: Position.optional().describe('Resume after this position. It overrides `after`.') },
    answer: streamOf(LoggedEvent),
    media: SERVER_SENT,
  }),
  getMoment: route('GET /moment', {
    summary: 'Find the position and time at which the command at a position or time ended. Any member may',
    query: asOf,
    answer: named('Moment', { position: z.int().describe('Never inside a command.'), time: Timestamp }),
  }),
  streamHead: route('GET /head/stream', {
    summary: 'Hear the last position at once, and again when it moves. It holds no content, so any member may',
    answer: streamOf(Head),
    media: SERVER_SENT,
  }),
};
