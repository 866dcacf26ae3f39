import { findCase, findQueue } from '#libs/domain/queues/state';
import { queueInReach, queuesInReach, requireLeft } from '#libs/domain/scheduling/cases';
import { listPage } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { toolsView } from '#projections/tools/projection';
import { presentCase, presentReopening } from './present.js';
import { caseList, queueList, queuesView } from './projection.js';

export const queueQueries = [
  ...queriesOn([queuesView, revisionsView], {
    listQueues: ({ views, caller }, paging) =>
      listPage(views, queueList, paging, { where: { queue: queuesInReach(views, caller) } }, (queue) => queue),

    getQueue: ({ views, caller }, { queue }) => findQueue(views, queueInReach(views, caller, queue)),

    listCases({ views, caller }, { queue, status, ...paging }) {
      const where = { queue: queueInReach(views, caller, queue), status };
      return listPage(views, caseList, paging, { where }, (found) => presentCase(caller, found));
    },

    getCase: ({ views, caller }, { queue, case: id }) =>
      presentCase(caller, findCase(views, queueInReach(views, caller, queue), id)),
  }),
  ...queriesOn([queuesView, revisionsView, toolsView], {
    previewReopenCase: (context, { queue, case: id }) =>
      presentReopening(context, findCase(context.views, queueInReach(context.views, context.caller, queue), id)),

    previewReopenHandledCases(context, { agent, revision, ...paging }) {
      requireLeft(context.views, agent, revision);
      const where = { handledBy: `${agent} ${revision}` };
      return listPage(context.views, caseList, paging, { where }, (found) => presentReopening(context, found));
    },
  }),
];
