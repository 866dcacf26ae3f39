import { inReach } from '#libs/domain/access/caller';
import { approvalInReach } from '#libs/domain/calls/approvals';
import { callInReach } from '#libs/domain/calls/decisions';
import { isRealWrite } from '#libs/domain/calls/state';
import { notFound } from '#libs/domain/kernel/refusal';
import { findRun } from '#libs/domain/runs/state';
import { offersIn } from '#libs/domain/tools/catalog';
import { listPage, pageOfAll } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { accessView } from '#projections/access/projection';
import { revisionsView } from '#projections/revisions/projection';
import { runsView } from '#projections/runs/projection';
import { timeline } from '#projections/timeline/projection';
import { positionsWithin } from '#projections/timeline/window';
import { presentApproval, presentCall, presentTools } from './present.js';
import { approvalList, callList, toolsView } from './projection.js';

export const callQueries = [
  ...queriesOn([toolsView, runsView], {
    listCalls: ({ views }, { run, ...paging }) =>
      listPage(views, callList, paging, { where: { run: findRun(views, run).id } }, presentCall),
  }),
  ...queriesOn([toolsView, timeline], {
    listWrites({ views, caller }, { agent, revision, run, status, ...rest }) {
      const where = { agent: inReach(caller, agent), revision, run, status, realWrite: 1 };
      return listPage(views, callList, rest, { where, ...positionsWithin(views, rest) }, presentCall);
    },
  }),
  ...queriesOn([toolsView], {
    getWrite({ views, caller }, { call: id }) {
      const call = callInReach({ state: views, caller }, id);
      if (!isRealWrite(call)) throw notFound(`real write ${id}`);
      return presentCall(call);
    },
  }),
  ...queriesOn([toolsView, runsView, revisionsView, accessView], {
    listApprovals({ views, caller }, { agent, run, status, ...paging }) {
      const where = { agent: inReach(caller, agent), run, status };
      return listPage(views, approvalList, paging, { where }, (approval) => presentApproval(views, approval));
    },

    getApproval: ({ views, caller }, { approval }) =>
      presentApproval(views, approvalInReach({ state: views, caller }, approval)),
  }),
];

export const toolQueries = queriesOn([revisionsView], {
  listTools({ views }, { connector, ...paging }) {
    const offers = offersIn(views).filter((offer) => connector === undefined || offer.connector === connector);
    return pageOfAll(offers.flatMap(presentTools), paging);
  },
});
