import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/proposals';
import { inReach } from '#libs/domain/access/caller';
import { findAgent } from '#libs/domain/agents/state';
import { findProposal } from '#libs/domain/proposals/state';
import { listPage } from '#libs/projection-runner/page';
import { accessView } from '#projections/access/projection';
import { proposalList, proposalsView } from '#projections/proposals/projection';
import { type Endpoint, query } from '../../platform/bus/endpoint.js';
import { readsRevisions } from '../revisions/queries.js';
import { codingPrompt } from './coding-prompt.js';
import { redactorFor } from './known-secrets.js';
import { presentProposal, presentProposalSummary } from './present.js';

const readsProposals = { ...readsRevisions, views: [proposalsView, ...readsRevisions.views, accessView] };

export const proposalQueries: Endpoint[] = [
  query(routes.listProposals, {
    ...readsProposals,
    answer: ({ views, caller }, { agent, run, status, ...paging }) =>
      listPage(views, proposalList, paging, { where: { agent: inReach(caller, agent), run, status } }, (proposal) =>
        presentProposalSummary(views, proposal),
      ),
  }),
  query(routes.getProposal, {
    ...readsProposals,
    answer: ({ views }, { proposal }) => presentProposal(views, findProposal(views, proposal)),
  }),
  query(routes.getProposalPrompt, {
    ...readsProposals,
    async answer(context, { proposal }) {
      const { views, workspace } = context;
      const opened = await workspace.content.open<api.Proposal>(presentProposal(views, findProposal(views, proposal)));
      const redacted = await (await redactorFor(context)).redact(opened);
      return { prompt: codingPrompt(redacted, findAgent(views, opened.agent).activeRevision) };
    },
  }),
];
