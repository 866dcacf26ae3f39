import { routes } from '#libs/api/routes';
import type { Configuration } from '#libs/configuration/schema';
import { sees } from '#libs/domain/access/caller';
import { findAgent, noSuchAgent } from '#libs/domain/agents/state';
import { sealed } from '#libs/domain/kernel/sealed';
import { lastKnownGood } from '#libs/domain/releases/known-good';
import { difference } from '#libs/domain/revisions/difference';
import { activeRevision, findRevision, findVersion } from '#libs/domain/revisions/state';
import { listPage } from '#libs/projection-runner/page';
import { presentEdits, presentRevision, presentSummary, presentVersion } from '#projections/revisions/present';
import { revisionsOfAgent, revisionsView, versionsOfRevision } from '#projections/revisions/projection';
import { query, type QueryDefinition } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

export const readsRevisions: Omit<QueryDefinition, 'answer'> = {
  permission: 'readAgents',
  views: [revisionsView],
};

@Handlers()
export class RevisionQueries {
  readonly getActiveRevision = query(routes.getActiveRevision, {
    ...readsRevisions,
    answer: ({ views, caller }, { agent }) => presentRevision(views, activeRevision(views, agent), caller),
  });

  readonly getKnownGood = query(routes.getKnownGood, {
    ...readsRevisions,
    answer: ({ views, caller }, { agent }) => presentRevision(views, lastKnownGood(views, agent), caller),
  });

  readonly getRevision = query(routes.getRevision, {
    ...readsRevisions,
    answer: ({ views, caller }, { agent, revision }) =>
      presentRevision(views, findRevision(views, agent, revision), caller),
  });

  readonly listRevisions = query(routes.listRevisions, {
    ...readsRevisions,
    answer({ views, caller }, { agent, state, ...paging }) {
      findAgent(views, agent);
      return listPage(views, revisionsOfAgent, paging, { where: { agent, state } }, (revision) =>
        presentSummary(views, revision, caller),
      );
    },
  });

  readonly getEdits = query(routes.getEdits, {
    ...readsRevisions,
    answer: ({ views, caller }, { agent, revision }) => presentEdits(views, agent, revision, caller.name),
  });

  readonly listVersions = query(routes.listVersions, {
    ...readsRevisions,
    answer({ views }, { agent, revision, ...paging }) {
      findRevision(views, agent, revision);
      return listPage(views, versionsOfRevision, paging, { where: { agent, revision } }, presentVersion);
    },
  });

  readonly getVersion = query(routes.getVersion, {
    ...readsRevisions,
    answer({ views }, { agent, revision, version }) {
      const found = findVersion(views, findRevision(views, agent, revision), version);
      return { ...presentVersion(found), config: sealed<Configuration>(found.config) };
    },
  });

  readonly diffRevision = query(routes.diffRevision, {
    ...readsRevisions,
    answer({ views, caller }, { agent, revision, base, baseAgent = agent }) {
      if (!sees(caller, baseAgent)) throw noSuchAgent(baseAgent);
      const before = findRevision(views, baseAgent, base ?? findAgent(views, baseAgent).activeRevision);
      return { base: before.number, revision, ...difference(before, findRevision(views, agent, revision)) };
    },
  });
}
