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

const ofCredential = { member: z.string(), connector: z.string() };

export const credentialEvents = {
  CredentialSet: defineEvent({
    about: "A member's credential for a connector was set or replaced.",
    subject: 'member',
    data: ofCredential,
    seals: { credential: Seal.describe("Encrypted under a key that follows from the deployment's.") },
  }),
  CredentialRemoved: defineEvent({
    about: "A member's credential for a connector is no longer used.",
    subject: 'member',
    data: ofCredential,
  }),
  RunAsChanged: defineEvent({
    about: "An agent's tools now use this member's credentials. Null means its owner's.",
    subject: 'agent',
    data: { agent: z.string(), member: z.string().nullable() },
  }),
};
