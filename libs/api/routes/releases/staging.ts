import { Name } from '#libs/configuration/names';
import { asOf, LongText, pageOf, paging, ReadHash, replaces, ShortText } from '../../fields.js';
import { route } from '../../route.js';
import { Agent } from '../agents.js';
import { SwitchedRevision } from '../revisions/revisions.js';
import { ReleasePreview } from '../wiring.js';
import { GuardRequest } from './guards.js';

export const stagingRoutes = {
  createStagingCopy: route('POST /agents/{agent}/staging-copies', {
    summary: 'Make a linked agent, in dry run, from the active configuration',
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
    answer: ReleasePreview,
  }),
  deployStagingCopy: route('POST /agents/{agent}/deploy', {
    summary: "Make a staging copy's active configuration the new active revision of its production agent",
    body: {
      replaces,
      guard: GuardRequest.optional(),
      hash: ReadHash.optional(),
      name: ShortText.optional(),
      description: LongText.optional(),
    },
    answer: SwitchedRevision,
    status: 201,
  }),
};
