import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/proposals';
import { inReach } from '#libs/domain/access/caller';
import { findAgent } from '#libs/domain/agents/state';
import { findProposal } from '#libs/domain/proposals/state';
import { listPage } from '#libs/projection-runner/page';
import { accessView } from '#projections/access/projection';
import {
  needsSource,
  presentProposal,
  presentProposalSummary,
  presentProposalTo,
} from '#projections/proposals/present';
import { proposalList, proposalsView } from '#projections/proposals/projection';
import { query } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { readsRevisions } from '../revisions/queries.js';
import { codingPrompt } from './coding-prompt.js';
import { KnownSecrets } from './known-secrets.js';

const readsProposals = { ...readsRevisions, needsSource, views: [proposalsView, ...readsRevisions.views, accessView] };

@Handlers()
export class ProposalQueries {
  constructor(@Inject(KnownSecrets) private readonly secrets: KnownSecrets) {}

  readonly listProposals = query(routes.listProposals, {
    ...readsProposals,
    answer: ({ views, caller }, { agent, run, status, ...paging }) =>
      listPage(views, proposalList, paging, { where: { agent: inReach(caller, agent), run, status } }, (proposal) =>
        presentProposalSummary(views, proposal),
      ),
  });

  readonly getProposal = query(routes.getProposal, {
    ...readsProposals,
    answer: ({ views, caller }, { proposal }) => presentProposalTo(caller, views, findProposal(views, proposal)),
  });

  readonly getProposalPrompt = query(routes.getProposalPrompt, {
    ...readsProposals,
    answer: async ({ views, workspace }, { proposal }) => {
      const opened = await workspace.content.open<api.ProposalContent>(
        presentProposal(views, findProposal(views, proposal)),
      );
      const redacted = await (await this.secrets.redactorFor(workspace)).redact(opened);
      return { prompt: codingPrompt(redacted, findAgent(views, opened.agent).activeRevision) };
    },
  });
}
