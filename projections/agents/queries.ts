import { queriesOn } from '#libs/projection-runner/query';
import { revisionsView } from '#projections/revisions/projection';
import { presentAgent } from './present.js';

export const agentQueries = queriesOn([revisionsView], {
  getAgent: ({ views, caller }, { agent }) => presentAgent(views, agent, caller),
});
