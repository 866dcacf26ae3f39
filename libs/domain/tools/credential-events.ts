import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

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
