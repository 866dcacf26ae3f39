import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import { lacksPrompt } from '#libs/configuration/withheld';
import { sourceHidden } from '#libs/domain/audit/source';
import type * as api from '#libs/api/routes/scheduling/schedules';
import type { Clock } from '#libs/clock/clock';
import { withLabels } from '#libs/domain/kernel/labels';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { firstTick, ticksAfter } from '#libs/domain/scheduling/cron';
import { findSchedule, TICK_TIMER } from '#libs/domain/scheduling/schedule-state';
import { changeSchedule, createSchedule, DEFAULT_TIME_ZONE, removeSchedule } from '#libs/domain/scheduling/schedules';
import { tick } from '#libs/domain/scheduling/ticking';
import { presentSchedule } from '#projections/scheduling/present';
import { scheduleQueries } from '#projections/scheduling/queries';
import { type AnswerContext, command, type Endpoint, query, serve } from '../../platform/bus/endpoint.js';
import { CLOCK } from '../../platform/config/node.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { versionRead } from '../../platform/http/entity-tags.js';
import { decideWhenDue } from '../../platform/timers/when-due.js';

const PREVIEWED_BY_DEFAULT = 5;

function theSchedule({ state }: AnswerContext, which: { agent: string; schedule: string }): Sealable<api.Schedule> {
  return presentSchedule(findSchedule(state, which));
}

function switchTo(enabled: boolean): Endpoint {
  return command(enabled ? routes.enableSchedule : routes.disableSchedule, {
    permission: 'operate',
    decide: (context, input) =>
      changeSchedule(context, findSchedule(context.state, input), { enabled }, versionRead(input.ifMatch)),
    answer: theSchedule,
  });
}

@Handlers()
export class ScheduleHandlers {
  constructor(@Inject(CLOCK) private readonly clock: Clock) {}

  readonly queries = serve('readAgents', scheduleQueries);

  readonly createSchedule = command(routes.createSchedule, {
    permission: 'operate',
    decide: (context, { agent, ...wanted }) => createSchedule(context, agent, withLabels(context.keys, wanted)),
    answer: (context, { agent }, schedule) => theSchedule(context, { agent, schedule }),
  });

  readonly changeSchedule = command(routes.changeSchedule, {
    permission: 'operate',
    prepare(_preparation, { input }) {
      if (lacksPrompt(input))
        throw sourceHidden('this input lacks its system prompt. Send the whole input, or leave it out to keep it');
    },
    decide: (context, { agent, schedule, ifMatch, ...wanted }) =>
      changeSchedule(
        context,
        findSchedule(context.state, { agent, schedule }),
        withLabels(context.keys, wanted),
        versionRead(ifMatch),
      ),
    answer: theSchedule,
  });

  readonly enableSchedule = switchTo(true);

  readonly disableSchedule = switchTo(false);

  readonly removeSchedule = command(routes.removeSchedule, {
    permission: 'operate',
    decide: (context, input) => removeSchedule(context, findSchedule(context.state, input), versionRead(input.ifMatch)),
    answer: () => null,
  });

  readonly previewSchedule = query(routes.previewSchedule, {
    permission: 'readAgents',
    views: [],
    answer: (_context, { cron, timeZone = DEFAULT_TIME_ZONE, after, count = PREVIEWED_BY_DEFAULT }) => {
      const timetable = { cron, timeZone };
      const first = firstTick(timetable, after === undefined ? this.clock.now() : Date.parse(after));
      return { items: [first, ...ticksAfter(timetable, first, count - 1)].map((tick) => new Date(tick).toISOString()) };
    },
  });

  readonly tick = decideWhenDue(TICK_TIMER, tick);
}
