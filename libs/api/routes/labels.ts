import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { bounded, ShortText } from '../fields.js';

/** What every way to start a run takes. */
export const labels = {
  conversation: ShortText.optional().describe('Your id of the conversation that the run is a turn of.'),
  user: ShortText.optional().describe('Your id of the person whom it serves.'),
  tags: z.array(ShortText).max(LIMITS.tags).optional(),
  traceId: ShortText.optional().describe('The id of its trace in your own tracing.'),
  variables: bounded(z.record(z.string(), z.string())).optional().describe("Values for the configuration's variables."),
};
export type SentLabels = z.infer<z.ZodObject<typeof labels>>;

/** What a change takes. One that is left out stays, and null takes it away. */
export const labelChanges = {
  conversation: labels.conversation.nullable(),
  user: labels.user.nullable(),
  tags: labels.tags.nullable(),
  traceId: labels.traceId.nullable(),
  variables: labels.variables.nullable(),
};

export const labelQuery = {
  conversation: labels.conversation,
  user: labels.user,
  tag: ShortText.optional().describe('One of its tags.'),
  traceId: labels.traceId,
};

/** As answers show them. One that was erased reads as if it had not been given. */
export const shownLabels = {
  conversation: z.string().nullable(),
  user: z.string().nullable(),
  tags: z.array(z.string()),
  traceId: z.string().nullable(),
  variables: z.record(z.string(), z.string()).nullable(),
};
export type ShownLabels = z.infer<z.ZodObject<typeof shownLabels>>;
