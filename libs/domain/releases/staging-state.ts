import { agents } from '../agents/state.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, update } from '../kernel/state.js';
import { revisions } from '../revisions/state.js';
import type { stagingEvents } from './events.js';

export const stagingFold: Fold<keyof typeof stagingEvents> = {
  StagingCopyLinked: (state, { data: { agent, production, base } }) =>
    update(state, agents, [agent], { staging: { production, base } }),
  StagingCopyDeployed: (state, { data: { agent: production, revision: base, copy } }) =>
    update(state, agents, [copy], { staging: { production, base } }),
};

/** The review was of the exact hash, so it goes to production along with the configuration. */
export const deployedRevisionFold: Fold = {
  StagingCopyDeployed(state, { data: { agent, revision, copy, copyRevision } }) {
    const { approval, savedBy } = recorded(state, revisions, [copy, copyRevision]);
    update(state, revisions, [agent, revision], { approval, savedBy, deployedFrom: { copy, revision: copyRevision } });
  },
};
