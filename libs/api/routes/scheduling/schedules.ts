import { z } from 'zod';
import { ScheduleSettings } from '#libs/domain/scheduling/schedule-events';
import { asOf, named, pageOf, paging, Payload, ShortText, Time, Timestamp, wholeNumber } from '../../fields.js';
import { route } from '../../route.js';
import { labelChanges, labels, shownLabels } from '../labels.js';
import { fromFreshCopy, maybeFromFreshCopy, wired } from '../wiring.js';

export const Schedule = named('Schedule', {
  ...wired,
  ...ScheduleSettings.shape,
  input: z.unknown().describe('The input of each of its runs.'),
  ...shownLabels,
  nextTick: Timestamp.nullable(),
  lastRun: z.string().nullable(),
});
export type Schedule = z.infer<typeof Schedule>;

const cron = ShortText.overwrite((line) => line.trim().replace(/\s+/g, ' ')).describe(
  'Five fields, or six that begin with seconds.',
);
const timeZone = ShortText.trim().optional().describe('An IANA zone. UTC by default.');
const settable = { ...ScheduleSettings.partial().shape, cron: cron.optional(), timeZone, input: Payload.optional() };

export const scheduleRoutes = {
  createSchedule: route('POST /agents/{agent}/schedules', {
    summary: 'Run whichever revision is active, on a cron line',
    description:
      'The line has five fields, six that begin with seconds, or a nickname such as `@daily`, as ' +
      '[croner](https://croner.56k.guru/usage/pattern/) reads them. A malformed line, one that can never fire and ' +
      'an unknown zone get 422.\n\n' +
      'When the clocks change, a fixed time that they repeat fires once, and one that they skip fires once after ' +
      'the change. A line with `*` or a step in its time fields keeps its pace.',
    body: { ...settable, cron, ...labels },
    answer: Schedule,
    status: 201,
  }),
  listSchedules: route('GET /agents/{agent}/schedules', {
    summary: "List an agent's schedules",
    query: { ...paging, ...asOf },
    answer: pageOf(Schedule),
  }),
  getSchedule: route('GET /agents/{agent}/schedules/{schedule}', {
    summary: 'Read a schedule',
    query: asOf,
    answer: Schedule,
  }),
  changeSchedule: route('PATCH /agents/{agent}/schedules/{schedule}', {
    summary: 'Change a schedule',
    description:
      'The schedule goes on from its next tick. A label that is left out stays, and null takes it away. A tick ' +
      'does not change the `ETag`.',
    ...fromFreshCopy,
    body: { ...settable, ...labelChanges },
    answer: Schedule,
  }),
  enableSchedule: route('POST /agents/{agent}/schedules/{schedule}/enable', {
    summary: 'Switch a schedule on, from its next tick',
    ...maybeFromFreshCopy,
    answer: Schedule,
  }),
  disableSchedule: route('POST /agents/{agent}/schedules/{schedule}/disable', {
    summary: 'Switch a schedule off',
    ...maybeFromFreshCopy,
    answer: Schedule,
  }),
  removeSchedule: route('DELETE /agents/{agent}/schedules/{schedule}', {
    summary: 'Remove a schedule. It stays in history',
    ...maybeFromFreshCopy,
    answer: z.null(),
  }),
  previewSchedule: route('GET /schedule-preview', {
    summary: 'Say when a cron line would fire',
    query: {
      cron,
      timeZone,
      after: Time.optional().describe('Now by default.'),
      count: wholeNumber(z.int().min(1).max(1000)).optional().describe('5 by default.'),
    },
    answer: z.object({ items: z.array(Timestamp) }),
  }),
};
