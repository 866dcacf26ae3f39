import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';
import { Role } from './roles.js';

const member = z.string();
const identity = z.string().describe("The keyed hash of the provider's issuer and the person's subject.");
const session = z.string().describe("The keyed hash of the session's secret.");

export const signInEvents = {
  MemberBound: defineEvent({
    about: 'A member was bound to a person at the identity provider.',
    subject: 'member',
    data: {
      member,
      issuer: z.string().describe('The keyed hash of the issuer.'),
      identity,
      fallbackRole: Role.optional().describe('Their role when none of their groups gives one.'),
    },
  }),
  MemberDescribed: defineEvent({
    about: "The identity provider gave this name and address for the member's person.",
    subject: 'member',
    data: { member },
    seals: { person: Seal },
  }),
  SignedIn: defineEvent({
    about: 'A member signed in.',
    subject: 'member',
    data: { member, session, expiresAt: z.string() },
  }),
  SignedOut: defineEvent({
    about: 'A session ended. If none is named, all those of the member did.',
    subject: 'member',
    data: { member, session: session.optional() },
  }),
  PersonReadmitted: defineEvent({
    about: 'The person of a removed member may sign in again, as a new member.',
    subject: 'member',
    data: { member, identity },
  }),
};
