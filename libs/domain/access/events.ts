import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Role } from './roles.js';

const member = z.string();
const agents = z.array(z.string()).optional().describe('The only agents in reach. Missing means all.');

export const accessEvents = {
  MemberAdded: defineEvent({ about: 'A member joined.', subject: 'member', data: { member, role: Role, agents } }),
  MemberChanged: defineEvent({
    about: "A member's role or scope changed, and is now this.",
    subject: 'member',
    data: { member, role: Role, agents },
  }),
  MemberRemoved: defineEvent({
    about: 'A member was removed, and all their tokens with them.',
    subject: 'member',
    data: { member },
  }),
  TokenIssued: defineEvent({
    about: 'A member got a token.',
    subject: 'member',
    data: {
      member,
      token: z.string().describe("The token's id."),
      hash: z.string().describe('The keyed hash of the token.'),
      agents,
      expiresAt: z.string().optional(),
    },
  }).nextVersion({
    data: { content: z.literal(false).optional().describe("It reads the log's entries, and nothing else.") },
    lift: (data) => data,
  }),
  TokenRevoked: defineEvent({ about: 'A token was revoked.', subject: 'member', data: { member, token: z.string() } }),
};
