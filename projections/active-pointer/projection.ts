import { agentFold, agents } from '#libs/domain/agents/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const agentList = listing(agents, { fixed: { agent: ({ name }) => name }, indexes: [['agent']] });

/** Each agent's active revision, mode, pause and settings. */
export const activePointer = foldedProjection({
  name: 'active-pointer',
  version: 1,
  folds: [agentFold],
  listings: [agentList],
});
