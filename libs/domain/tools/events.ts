import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

export const Effect = z.enum(['read', 'write', 'destructive']);
export type Effect = z.infer<typeof Effect>;

export const toolEvents = {
  CatalogChanged: defineEvent({
    about: 'A connector now offers these tools.',
    subject: 'connector',
    data: {
      connector: z.string(),
      tools: z.array(
        z.object({ name: z.string(), effect: Effect, hint: Effect.describe('What the connector itself says.') }),
      ),
      memberCredentials: z.boolean().describe("Each call needs a member's credential."),
      hash: z.string().describe('The keyed hash of the definitions.'),
    },
    seals: { definitions: Seal.describe('A list of `{name, description, inputSchema}`.') },
  }),
  ConnectorRemoved: defineEvent({
    about: "The operator's file no longer gives this workspace the connector, so its tools left the catalog.",
    subject: 'connector',
    data: { connector: z.string() },
  }),
  DestructiveToolsAcknowledged: defineEvent({
    about: 'The actor accepted that the agent may call these destructive tools for real.',
    subject: 'agent',
    data: { agent: z.string(), tools: z.array(z.string()) },
  }),
};
