import { sliceOf } from '#libs/projection-runner/page';
import type { Queries } from '#libs/projection-runner/query';
import { agentList, revisionsView } from '#projections/revisions/projection';
import { presentAgent, presentAgents } from './present.js';

export const agentQueries: Queries = {
  listAgents: {
    views: [revisionsView],
    answer({ views, caller }, paging) {
      const listed = views.list(agentList, { where: { agent: caller.agents }, ...sliceOf(paging) });
      return presentAgents(views, listed, paging, caller);
    },
  },

  getAgent: {
    views: [revisionsView],
    answer: ({ views, caller }, { agent }) => presentAgent(views, agent, caller),
  },
};
