import { inReach } from '#libs/domain/access/caller';
import { approvalInReach } from '#libs/domain/calls/approvals';
import { findRun } from '#libs/domain/runs/state';
import { offersIn } from '#libs/domain/tools/catalog';
import { listPage, pageOfAll } from '#libs/projection-runner/page';
import type { Queries } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { runsView } from '#projections/runs/projection';
import { timeline } from '#projections/timeline/projection';
import { positionsWithin } from '#projections/timeline/window';
import { presentApproval, presentCall, presentTools } from './present.js';
import { approvalList, callList, toolsView } from './projection.js';

export const callQueries: Queries = {
  listCalls: {
    views: [toolsView, runsView],
    answer: ({ views }, { run, ...paging }) =>
      listPage(views, callList, paging, { where: { run: findRun(views, run).id } }, presentCall),
  },

  listWrites: {
    views: [toolsView, timeline],
    answer({ views, caller }, { agent, revision, run, status, ...rest }) {
      const where = { agent: inReach(caller, agent), revision, run, status, realWrite: 1 };
      return listPage(views, callList, rest, { where, ...positionsWithin(views, rest) }, presentCall);
    },
  },

  listApprovals: {
    views: [toolsView],
    answer({ views, caller }, { agent, run, status, ...paging }) {
      const where = { agent: inReach(caller, agent), run, status };
      return listPage(views, approvalList, paging, { where }, presentApproval);
    },
  },

  getApproval: {
    views: [toolsView],
    answer: ({ views, caller }, { approval }) => presentApproval(approvalInReach({ state: views, caller }, approval)),
  },
};

export const toolQueries: Queries = {
  listTools: {
    views: [revisionsView],
    answer({ views }, { connector, ...paging }) {
      const offers = offersIn(views).filter((offer) => connector === undefined || offer.connector === connector);
      return pageOfAll(offers.flatMap(presentTools), paging);
    },
  },
};
