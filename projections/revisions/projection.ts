import { agentFold, agents } from '#libs/domain/agents/state';
import { fileFold, files } from '#libs/domain/files/state';
import { erasedSeals, erasureFold, lastErasure } from '#libs/domain/kernel/erased';
import { proposedRevisionFold } from '#libs/domain/proposals/fold';
import { splitFold } from '#libs/domain/releases/split';
import { deployedRevisionFold, stagingFold } from '#libs/domain/releases/staging-state';
import { authorFold, homes } from '#libs/domain/revisions/authors';
import { revisionFold } from '#libs/domain/revisions/fold';
import { edits, importedCommits, isOpenDraft, lineages, revisions, versions } from '#libs/domain/revisions/state';
import { acknowledgmentFold } from '#libs/domain/tools/acknowledgment';
import { catalog, catalogFold } from '#libs/domain/tools/catalog';
import { runAsFold } from '#libs/domain/tools/credentials';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';
import { firstSaves, textSourceFold, textSources } from './sources.js';

export const agentList = listing(agents, {
  fixed: { agent: ({ name }) => name },
  changing: {
    production: ({ staging }) => staging?.production,
    rollout: ({ split, lastRollout, activeRevision }) =>
      split ? 'running' : lastRollout && lastRollout.candidate !== activeRevision ? 'withdrawn' : undefined,
  },
  indexes: [['agent'], ['production'], ['rollout']],
});

export const revisionsOfAgent = listing(revisions, {
  fixed: { agent: ({ agent }) => agent },
  changing: {
    state: ({ state }) => state,
    // 2 is for an approval by token, which `requireSignedInReview` does not count.
    unapproved: (revision) =>
      !isOpenDraft(revision) || revision.approval?.signedIn ? undefined : revision.approval ? 2 : 1,
  },
  indexes: [['agent'], ['agent', 'state'], ['unapproved']],
});

export const versionsOfRevision = listing(versions, {
  fixed: { agent: ({ agent }) => agent, revision: ({ revision }) => revision },
  indexes: [['agent', 'revision']],
});

export const commitsOfAgent = listing(importedCommits, {
  fixed: { agent: ({ agent }) => agent },
  indexes: [['agent']],
});

/** Agents and their revisions, since neither is shown without the other, with versions, edits, files and the catalog. */
export const revisionsView = foldedProjection({
  name: 'revisions',
  version: 3,
  folds: [
    textSourceFold,
    agentFold,
    revisionFold,
    splitFold,
    authorFold,
    stagingFold,
    deployedRevisionFold,
    proposedRevisionFold,
    catalogFold,
    acknowledgmentFold,
    runAsFold,
    fileFold,
    erasureFold,
  ],
  tables: [catalog, edits, lineages, files, erasedSeals, lastErasure, textSources, firstSaves, homes],
  listings: [agentList, revisionsOfAgent, versionsOfRevision, commitsOfAgent],
});
