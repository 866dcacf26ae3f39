import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { Role } from '#libs/domain/access/roles';
import { Policy } from '#libs/domain/workspace/events';
import { asOf, named, pageOf, paging, Time, Timestamp } from '../fields.js';
import { route } from '../route.js';
import { described } from './people.js';

const Scope = z.array(Name).min(1).max(LIMITS.listItems).describe('The only agents in reach.');
const ShownScope = z.array(z.string()).nullable().describe('The only agents in reach. Null means all.');
const Content = z
  .boolean()
  .describe(
    "False limits the token to the log's events without their content, which its member must be allowed to read. Any other route but `GET /me` answers it with 403, even for an admin.",
  );
const secret = { token: z.string().describe('Shown only here. Revline keeps its hash.') };

export const Member = named('Member', {
  name: z.string(),
  role: Role,
  agents: ShownScope,
  createdAt: Timestamp,
  ...described,
});
export type Member = z.infer<typeof Member>;

export const Token = named('Token', {
  id: z.string(),
  member: z.string(),
  agents: ShownScope,
  content: Content,
  createdAt: Timestamp,
  expiresAt: Timestamp.nullable(),
  revokedAt: Timestamp.nullable(),
});
export type Token = z.infer<typeof Token>;

export const accessRoutes = {
  createWorkspace: route('POST /workspaces', {
    summary: 'Create a workspace, and get the token of its first admin',
    description:
      'If a crash cut the creation short, send the request again within a day, with the same `Idempotency-Key`.',
    atRoot: true,
    body: { name: Name },
    answer: z.object({ name: z.string(), ...secret }),
    status: 201,
  }),
  listWorkspaces: route('GET /workspaces', {
    summary: 'List the workspaces',
    atRoot: true,
    query: paging,
    answer: pageOf(z.object({ name: z.string(), createdBy: z.string(), createdAt: Timestamp })),
  }),
  getMe: route('GET /me', {
    summary: 'Say whose token this is, and what it may do',
    answer: z.object({
      name: z.string(),
      role: Role,
      agents: ShownScope,
      ...described,
      signedIn: z.literal(true).optional().describe('Missing for whoever holds a token.'),
      permissions: z.array(z.string()),
      sourceHidden: z.boolean().describe("This server hides agents' source."),
    }),
  }),
  addMember: route('POST /members', {
    summary: 'Add a member, with a first token',
    body: {
      name: Name,
      role: Role,
      agents: Scope.optional(),
      content: Content.optional(),
      expiresAt: Time.optional().describe('When that token expires.'),
    },
    answer: Member.extend({ ...secret, tokenId: z.string() }),
    status: 201,
  }),
  listMembers: route('GET /members', {
    summary: 'List the members',
    query: { ...paging, ...asOf },
    answer: pageOf(Member),
  }),
  changeMember: route('PATCH /members/{member}', {
    summary: "Change a member's role or scope",
    body: {
      role: Role.optional(),
      agents: Scope.nullish().describe('Null lifts the scope.'),
      ifRole: Role.optional().describe(
        'The role that you read. Refused as `stale-version` if somebody has changed it since.',
      ),
      ifAgents: Scope.nullish().describe('The scope that you read, likewise.'),
    },
    answer: Member,
  }),
  removeMember: route('DELETE /members/{member}', {
    summary: 'Remove a member, which ends all their tokens',
    description: 'Their name is never given out again, so that an actor means one thing throughout the log.',
    answer: z.null(),
  }),
  issueToken: route('POST /members/{member}/tokens', {
    summary: 'Give a member another token',
    body: { agents: Scope.optional(), content: Content.optional(), expiresAt: Time.optional() },
    answer: Token.extend(secret),
    status: 201,
  }),
  listTokens: route('GET /members/{member}/tokens', {
    summary: "List a member's tokens",
    query: { ...paging, ...asOf },
    answer: pageOf(Token),
  }),
  revokeToken: route('DELETE /members/{member}/tokens/{id}', {
    summary: 'Revoke a token',
    answer: Token,
  }),
  getPolicy: route('GET /policy', { summary: "Read the workspace's policy", query: asOf, answer: Policy }),
  changePolicy: route('PATCH /policy', {
    summary: "Change the workspace's policy",
    body: Policy.partial().shape,
    answer: Policy,
  }),
};
