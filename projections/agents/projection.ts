import { agentFold, agents } from '#libs/domain/agents/state';
import { stagingFold } from '#libs/domain/releases/staging-state';
import { acknowledgmentFold } from '#libs/domain/tools/acknowledgment';
import { runAsFold } from '#libs/domain/tools/credential-state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const agentList = listing(agents, {
  fixed: { agent: ({ name }) => name },
  changing: { production: ({ staging }) => staging?.production },
  indexes: [['agent'], ['production']],
});

/** Each agent's active revision, mode, pause and settings. */
export const activePointer = foldedProjection({
  name: 'active-pointer',
  version: 2,
  folds: [agentFold, stagingFold, acknowledgmentFold, runAsFold],
  listings: [agentList],
});
