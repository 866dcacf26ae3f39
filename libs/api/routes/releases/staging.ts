import { z } from 'zod';
import { FieldChange } from '#libs/configuration/diff';
import { Name } from '#libs/configuration/names';
import { asOf, LongText, pageOf, paging, ReadHash, replaces, ShortText } from '../../fields.js';
import { route } from '../../route.js';
import { Agent } from '../agents.js';
import { SwitchedRevision } from '../revisions/revisions.js';
import { TriedBefore } from '../trials.js';
import { ReleasePreview } from '../wiring.js';
import { GuardRequest } from './guards.js';
import { RolloutRequest, startedRollout } from './rollouts.js';

export const stagingRoutes = {
  createStagingCopy: route('POST /agents/{agent}/staging-copies', {
    summary: 'Make a linked agent, in dry run, from the active configuration',
    description:
      'The copy inherits the active configuration, `recordFixtures` and `concurrency`, and its webhooks get ' +
      'secrets of their own. It has the default patience, and no assistant access, recipients of failure alerts, ' +
      'run-as member or acknowledgment.',
    body: { name: Name },
    answer: Agent,
    status: 201,
  }),
  listStagingCopies: route('GET /agents/{agent}/staging-copies', {
    summary: "List an agent's staging copies",
    query: { ...paging, ...asOf },
    answer: pageOf(Agent),
  }),
  previewDeploy: route('GET /agents/{agent}/deploy', {
    summary: 'Say what deploying a staging copy needs, and what it would switch off',
    query: asOf,
    answer: ReleasePreview.extend({
      ...TriedBefore.shape,
      unchanged: z.boolean().describe('Production has this configuration already, so nothing would happen.'),
      replaces: z.int().describe("Production's active revision."),
      outdated: z.boolean().describe('Production has moved since the copy or its last deploy, so it takes `replaces`.'),
      undoes: z.array(FieldChange).nullable().describe('If it is outdated, what has changed there.'),
    }),
  }),
  deployStagingCopy: route('POST /agents/{agent}/deploy', {
    summary: "Make a staging copy's active configuration the new active revision of its production agent",
    description:
      'Nothing happens if the two configurations are equal. The new revision names its origin in ' +
      '`deployedFrom`.\n\n' +
      '- If production has changed by other means, it gets 409 `draft-outdated` until `replaces` names the ' +
      'active revision.\n' +
      '- A live agent needs its own acknowledgment to gain a destructive tool.\n' +
      '- A tool that has left the catalog gets 422, as in a save.\n' +
      '- A scoped token must name both agents.',
    body: {
      replaces,
      guard: GuardRequest.optional(),
      rollout: RolloutRequest.optional(),
      hash: ReadHash.optional(),
      name: ShortText.optional(),
      description: LongText.optional(),
    },
    answer: SwitchedRevision.extend({ rollout: startedRollout }),
    status: 201,
  }),
};
