import { sliceOf } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { agentList, revisionsView } from '#projections/revisions/projection';
import { presentAgent, presentAgents } from './present.js';

export const agentQueries = queriesOn([revisionsView], {
  listAgents({ views, caller }, paging) {
    const listed = views.list(agentList, { where: { agent: caller.agents }, ...sliceOf(paging) });
    return presentAgents(views, listed, paging, caller);
  },

  getAgent: ({ views, caller }, { agent }) => presentAgent(views, agent, caller),
});
