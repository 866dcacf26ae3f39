import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/proposals';
import { Configuration } from '#libs/configuration/schema';
import { findAgent } from '#libs/domain/agents/state';
import { sealed } from '#libs/domain/kernel/sealed';
import { changedDraft, changeErased, requireApplicable, unchangedDraft } from '#libs/domain/proposals/applying';
import { findProposal, lastRound } from '#libs/domain/proposals/state';
import { findRevision } from '#libs/domain/revisions/state';
import { accessView } from '#projections/access/projection';
import { presentProposal, presentRound } from '#projections/proposals/present';
import { proposalsView } from '#projections/proposals/projection';
import { proposalQueries } from '#projections/proposals/queries';
import { previewRelease } from '#projections/releases/wiring-preview';
import { revisionsView } from '#projections/revisions/projection';
import { schedulingView } from '#projections/scheduling/projection';
import { presentTriedBefore } from '#projections/trials/present';
import { trialsView } from '#projections/trials/projection';
import { query, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { codingPrompt } from './coding-prompt.js';
import { KnownSecrets } from './known-secrets.js';

/** Completes the refusal of every proposal's route where source is hidden. */
export const needsSource = 'it takes and shows no proposals. Change the agent with a push or a draft';

@Handlers()
export class ProposalQueries {
  constructor(@Inject(KnownSecrets) private readonly secrets: KnownSecrets) {}

  readonly queries = serve('readAgents', proposalQueries, needsSource);

  readonly previewApply = query(routes.previewApply, {
    permission: 'readAgents',
    needsSource,
    views: [proposalsView, revisionsView, schedulingView, accessView, trialsView],
    async answer({ views, workspace, caller }, { proposal: id, draftHash }) {
      const proposal = findProposal(views, id);
      requireApplicable(views, proposal);
      const draft = draftHash === undefined ? unchangedDraft(views, proposal) : changedDraft(views, proposal);
      const config = await workspace.content.open<Configuration | null>(
        sealed<Configuration>((draft ?? lastRound(proposal).end)?.config),
      );
      if (!config) throw changeErased(id);
      const hash = (draft ?? lastRound(proposal).end)?.hash ?? '';
      const tried = presentTriedBefore(views, caller, { agent: proposal.agent, hash }, true);
      return {
        ...previewRelease(views, proposal.agent, config, draft),
        ...tried,
        draft: draft?.number ?? null,
      };
    },
  });

  readonly getProposalPrompt = query(routes.getProposalPrompt, {
    permission: 'readAgents',
    needsSource,
    views: [proposalsView, revisionsView, accessView],
    answer: async ({ views, workspace }, { proposal }) => {
      const found = findProposal(views, proposal);
      // It shows only the last diff. The other configurations are there for the redactor to learn their secrets.
      const bases = [...new Set(found.rounds.map(({ base }) => findRevision(views, found.agent, base).config))];
      const opened = await workspace.content.open<api.ProposalContent & { bases: unknown[] }>({
        ...presentProposal(views, found),
        config: null,
        rounds: found.rounds.map((round) => ({
          ...presentRound(views, found, round),
          diff: null,
          capabilityChanges: null,
        })),
        bases: bases.map((config) => sealed(config)),
      });
      const redacted = await (await this.secrets.redactorFor(workspace)).redact(opened);
      return { prompt: codingPrompt(redacted, findAgent(views, found.agent).activeRevision) };
    },
  });
}
