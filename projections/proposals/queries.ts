import { inReach } from '#libs/domain/access/caller';
import { findProposal } from '#libs/domain/proposals/state';
import { listPage } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { accessView } from '#projections/access/projection';
import { revisionsView } from '#projections/revisions/projection';
import { presentProposalSummary, presentProposalTo } from './present.js';
import { proposalList, proposalsView } from './projection.js';

export const proposalQueries = queriesOn([proposalsView, revisionsView, accessView], {
  listProposals: ({ views, caller }, { agent, run, status, ...paging }) =>
    listPage(views, proposalList, paging, { where: { agent: inReach(caller, agent), run, status } }, (proposal) =>
      presentProposalSummary(views, proposal),
    ),

  getProposal: ({ views, caller }, { proposal }) => presentProposalTo(caller, views, findProposal(views, proposal)),
});
