import type { Configuration } from '#libs/configuration/schema';
import { sees } from '#libs/domain/access/caller';
import { findAgent, noSuchAgent } from '#libs/domain/agents/state';
import { sealed } from '#libs/domain/kernel/sealed';
import { lastKnownGood } from '#libs/domain/releases/known-good';
import { difference } from '#libs/domain/revisions/difference';
import { findRevision, findVersion } from '#libs/domain/revisions/state';
import { listPage } from '#libs/projection-runner/page';
import { queriesOn } from '#libs/projection-runner/query';
import { presentEdits, presentRevision, presentSummary, presentVersion } from './present.js';
import { revisionsOfAgent, revisionsView, versionsOfRevision } from './projection.js';

export const revisionQueries = [
  ...queriesOn([revisionsView], {
    getKnownGood: ({ views, caller }, { agent }) => presentRevision(views, lastKnownGood(views, agent), caller),

    getRevision: ({ views, caller }, { agent, revision }) =>
      presentRevision(views, findRevision(views, agent, revision), caller),

    listRevisions({ views, caller }, { agent, state, ...paging }) {
      findAgent(views, agent);
      return listPage(views, revisionsOfAgent, paging, { where: { agent, state } }, (revision) =>
        presentSummary(views, revision, caller),
      );
    },

    getEdits: ({ views, caller }, { agent, revision }) => presentEdits(views, agent, revision, caller.name),

    listVersions({ views }, { agent, revision, ...paging }) {
      findRevision(views, agent, revision);
      return listPage(views, versionsOfRevision, paging, { where: { agent, revision } }, presentVersion);
    },

    getVersion({ views }, { agent, revision, version }) {
      const found = findVersion(views, findRevision(views, agent, revision), version);
      return { ...presentVersion(found), config: sealed<Configuration>(found.config) };
    },

    diffRevision({ views, caller }, { agent, revision, base, baseAgent = agent }) {
      if (!sees(caller, baseAgent)) throw noSuchAgent(baseAgent);
      const before = findRevision(views, baseAgent, base ?? findAgent(views, baseAgent).activeRevision);
      return { base: before.number, revision, ...difference(before, findRevision(views, agent, revision)) };
    },
  }),
];
