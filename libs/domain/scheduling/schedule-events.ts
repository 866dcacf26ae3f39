import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { labelFields } from '../kernel/labels.js';
import { Seal } from '../kernel/sealed.js';

export const ScheduleSettings = z.object({
  cron: z.string().describe('Five fields, or six that begin with seconds.'),
  timeZone: z.string().describe('An IANA zone. UTC by default.'),
  overlap: z
    .enum(['skip', 'allow'])
    .describe("What a tick does while the schedule's last run is open. By default it is skipped."),
  catchUpSeconds: z
    .int()
    .min(1)
    .max(365 * 86_400)
    .describe('The latest missed tick still fires if it is younger than this. An hour by default.'),
  enabled: z.boolean(),
});
export type ScheduleSettings = z.infer<typeof ScheduleSettings>;

const ofSchedule = { schedule: z.string(), agent: z.string() };
const next = z.string().nullable().describe('The next tick, so that a replay needs no cron or time-zone data.');
const whole = { data: { ...ofSchedule, ...ScheduleSettings.shape, next }, seals: { input: Seal.optional() } };

export const scheduleEvents = {
  ScheduleCreated: defineEvent({ about: 'An agent gained a schedule.', subject: 'schedule', ...whole }).nextVersion({
    ...labelFields,
    lift: (data) => data,
  }),
  ScheduleChanged: defineEvent({
    about:
      'A schedule changed, and is now this. When the clock is set back, one by `@scheduler` gives each schedule ' +
      'its next tick by the clock. Ticks that have just fired are not repeated, unless that would silence it for ' +
      "more than an hour's ticks.",
    subject: 'schedule',
    ...whole,
  }).nextVersion({ ...labelFields, lift: (data) => data }),
  ScheduleRemoved: defineEvent({ about: 'A schedule was removed.', subject: 'schedule', data: ofSchedule }),
  TickFired: defineEvent({
    about: 'A tick came. The same command requests its run.',
    subject: 'schedule',
    data: { ...ofSchedule, tick: z.string(), run: z.string(), next },
  }),
  TickSkipped: defineEvent({
    about: 'A tick came, and made no run.',
    subject: 'schedule',
    data: { ...ofSchedule, tick: z.string(), reason: z.enum(['paused', 'overlap']), next },
  }),
  TicksMissed: defineEvent({
    about:
      'Ticks passed while no node could fire them: all from `first` up to, and not including, `next`. It counts ' +
      'up to 100.',
    subject: 'schedule',
    data: {
      ...ofSchedule,
      first: z.string(),
      count: z.int(),
      more: z.boolean().describe('There were more than were counted.'),
      next,
    },
  }),
};
