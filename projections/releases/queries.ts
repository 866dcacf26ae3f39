import { Provenance } from '#libs/api/routes/revisions/revisions';
import { findAgent } from '#libs/domain/agents/state';
import { sealed } from '#libs/domain/kernel/sealed';
import { findGuard } from '#libs/domain/releases/guard-state';
import { listPage, sliceOf } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { presentAgents } from '#projections/agents/present';
import { evaluationsView } from '#projections/evaluations/projection';
import { agentList, commitsOfAgent, revisionsView } from '#projections/revisions/projection';
import { presentGuard } from './present-guard.js';

export const releaseQueries = [
  ...queriesOn([revisionsView, evaluationsView], {
    getGuard: ({ views }, { agent, revision }) => presentGuard(views, findGuard(views, agent, revision)),
  }),
  ...queriesOn([revisionsView], {
    listStagingCopies({ views, caller }, { agent, ...paging }) {
      const where = { production: findAgent(views, agent).name, agent: caller.agents };
      return presentAgents(views, views.list(agentList, { where, ...sliceOf(paging) }), paging, caller);
    },

    listCommits({ views }, { agent, ...paging }) {
      findAgent(views, agent);
      return listPage(views, commitsOfAgent, paging, { where: { agent } }, ({ revision, provenance }) => ({
        revision,
        provenance: sealed<Provenance>(provenance),
      }));
    },
  }),
];
