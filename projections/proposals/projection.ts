import { proposalFold } from '#libs/domain/proposals/fold';
import { proposalOfDraft, proposals } from '#libs/domain/proposals/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const proposalList = listing(proposals, {
  fixed: { agent: ({ agent }) => agent, run: ({ origin }) => origin },
  changing: { status: ({ status }) => status },
  indexes: [['status'], ['agent'], ['agent', 'status'], ['run']],
});

/** Proposals, with their rounds. */
export const proposalsView = foldedProjection({
  name: 'proposals',
  version: 3,
  folds: [proposalFold],
  tables: [proposalOfDraft],
  listings: [proposalList],
});
