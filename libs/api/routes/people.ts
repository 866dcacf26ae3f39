import { z } from 'zod';
import { Role } from '#libs/domain/access/roles';
import { named, pageOf, paging } from '../fields.js';
import { route } from '../route.js';

export const Description = named('PersonDescription', {
  name: z.string().nullable(),
  email: z.string().nullable(),
});
export type Description = z.infer<typeof Description>;

export const described = {
  person: Description.optional().describe(
    'Only for a bound member. Its fields are null before their first sign-in, and once erased.',
  ),
};

export const Person = named('Person', {
  member: z.string(),
  person: Description,
  fallbackRole: Role.nullable(),
  status: z.enum(['member', 'removed', 'readmitted']),
});
export type Person = z.infer<typeof Person>;

export const peopleRoutes = {
  listPeople: route('GET /people', {
    summary: 'List the people behind bound members, removed ones included',
    query: paging,
    answer: pageOf(Person),
  }),
  bindMember: route('PUT /members/{member}/identity', {
    summary: 'Bind a member to a person at the identity provider',
    body: {
      subject: z.string().min(1).max(255).describe('The `sub` that the provider gives them.'),
      fallbackRole: Role.optional().describe('Lets them in with this role when none of their groups gives one.'),
    },
    answer: Person,
  }),
  readmitPerson: route('POST /members/{member}/readmit', {
    summary: 'Let the person of a removed member sign in again, as a new member',
    answer: Person,
  }),
};
