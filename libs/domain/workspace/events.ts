import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';

const FirstPolicy = z.object({
  requireReview: z.boolean().describe('A revision needs the approval of a member who saved none of its versions.'),
  requireTool: z.boolean().describe('A saved configuration must list at least one tool.'),
});
export const RetentionDays = z.int().min(1).max(36_500).nullable();
export const Policy = FirstPolicy.extend({
  requireSignedInReview: z
    .boolean()
    .describe('A revision needs review, between bound members, by an approver who has signed in.'),
  requireTrial: z.boolean().describe('A release needs a trial that passed against the active revision.'),
  retainRunContentDays: RetentionDays.describe("A run's content is erased at this age. Null keeps it."),
});
export type Policy = z.infer<typeof Policy>;

export const workspaceEvents = {
  LogStarted: defineEvent({
    about: 'The first event of every log.',
    data: {
      log: z.string().describe('A random id.'),
      format: z.int().describe('The version of the stored format.'),
      key: z.string().describe("The fingerprint of the deployment's key."),
    },
  }),
  WorkspaceCreated: defineEvent({
    about: 'Another workspace was made. Only the log of `default` holds these.',
    subject: 'workspace',
    data: { workspace: z.string() },
  }),
  PolicyChanged: defineEvent({
    about: "The workspace's policy changed, and is now this.",
    data: FirstPolicy.shape,
  }).nextVersion({
    data: Policy.shape,
    lift: (data) => ({ ...data, requireSignedInReview: false, requireTrial: false, retainRunContentDays: null }),
  }),
  CommandAcknowledged: defineEvent({
    about: 'A command with an Idempotency-Key succeeded and changed nothing, and so will its repeats.',
    data: {},
  }),
};
