import { fileFold, files } from '#libs/domain/files/state';
import { erasureFold, erasedSeals, lastErasure } from '#libs/domain/kernel/erased';
import { proposedRevisionFold } from '#libs/domain/proposals/fold';
import { deployedRevisionFold } from '#libs/domain/releases/staging-state';
import { revisionFold } from '#libs/domain/revisions/fold';
import { edits, importedCommits, lineages, revisions, versions } from '#libs/domain/revisions/state';
import { catalog, catalogFold } from '#libs/domain/tools/catalog';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';
import { firstSaves, textSourceFold, textSources } from './sources.js';

export const revisionsOfAgent = listing(revisions, {
  fixed: { agent: ({ agent }) => agent },
  changing: { state: ({ state }) => state },
  indexes: [['agent'], ['agent', 'state']],
});

export const versionsOfRevision = listing(versions, {
  fixed: { agent: ({ agent }) => agent, revision: ({ revision }) => revision },
  indexes: [['agent', 'revision']],
});

export const commitsOfAgent = listing(importedCommits, {
  fixed: { agent: ({ agent }) => agent },
  indexes: [['agent']],
});

/** Revisions, with their versions, edits and files. */
export const revisionList = foldedProjection({
  name: 'revision-list',
  version: 3,
  folds: [textSourceFold, revisionFold, deployedRevisionFold, proposedRevisionFold, catalogFold, fileFold, erasureFold],
  tables: [catalog, edits, lineages, files, erasedSeals, lastErasure, textSources, firstSaves],
  listings: [revisionsOfAgent, versionsOfRevision, commitsOfAgent],
});
