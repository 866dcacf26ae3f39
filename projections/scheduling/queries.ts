import { findAgent } from '#libs/domain/agents/state';
import { findSchedule } from '#libs/domain/scheduling/schedule-state';
import { findTrigger } from '#libs/domain/scheduling/trigger-state';
import { listPage } from '#libs/projection-runner/page';
import { queriesOn, type ViewQuery } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { presentSchedule, presentTrigger } from './present.js';
import { scheduleList, schedulingView, triggerList } from './projection.js';

export const scheduleQueries = queriesOn([revisionsView, schedulingView], {
  listSchedules: ({ views }, { agent, ...paging }) =>
    listPage(views, scheduleList, paging, { where: { agent: findAgent(views, agent).name } }, presentSchedule),

  getSchedule: ({ views }, which) => presentSchedule(findSchedule(views, which)),
});

/** A webhook's address begins with the server's public one. */
export const triggerQueries = (publicUrl: string | undefined): ViewQuery[] => [
  ...queriesOn([revisionsView, schedulingView], {
    listTriggers: ({ views, workspace }, { agent, ...paging }) =>
      listPage(views, triggerList, paging, { where: { agent: findAgent(views, agent).name } }, (trigger) =>
        presentTrigger(publicUrl, workspace.name, trigger),
      ),

    getTrigger: ({ views, workspace }, which) => presentTrigger(publicUrl, workspace.name, findTrigger(views, which)),
  }),
  ...queriesOn([schedulingView], {
    listAllTriggers: ({ views, workspace, caller }, { disabled, ...paging }) =>
      listPage(views, triggerList, paging, { where: { agent: caller.agents, disabled } }, (trigger) =>
        presentTrigger(publicUrl, workspace.name, trigger),
      ),
  }),
];
