import { isIPv4 } from 'node:net';
import { z } from 'zod';
import { Name } from '#libs/configuration/names';
import { Role } from '#libs/domain/access/roles';

function isSafe(address: string): boolean {
  const { protocol, hostname } = new URL(address);
  const isLoopback = ['localhost', '[::1]'].includes(hostname) || (isIPv4(hostname) && hostname.startsWith('127.'));
  return protocol === 'https:' || isLoopback;
}

/** A Map, since an object would put groups with numeric names first. */
const Roles = z
  .map(z.string(), Role, { error: 'Give a role for each group, such as {agent-ops: operator}' })
  .meta({ type: 'object' });

export const SignInSettings = z.strictObject({
  issuer: z
    .url({ protocol: /^https?$/, abort: true, error: 'Give an address such as https://login.example.com' })
    .refine(isSafe, 'An http issuer is accepted on loopback only. Use https')
    .refine((address) => !address.includes('/.well-known/'), 'Give the issuer itself, without /.well-known/…')
    .describe(
      "The provider's address. `http` is accepted on loopback only. The server starts even while the provider is down.",
    ),
  clientId: z.string().min(1).describe("Revline's id at the provider."),
  clientSecretEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, and not the secret')
    .describe('The environment variable that holds its secret.'),
  roles: Roles.describe(
    'A role for each group, in `default`. At every sign-in, the first entry that matches gives the role.',
  ),
  groupsClaim: z
    .string()
    .min(1)
    .default('groups')
    .describe(
      'The claim that holds a list of groups or one group, in the ID token or else in userinfo. It may be a path, such as `realm_access.roles`.',
    ),
  workspaces: z
    .map(Name, Roles, { error: 'Give the roles for each workspace, such as {finance: {controllers: auditor}}' })
    .refine((others) => !others.has('default'), 'The roles of default stand under signIn.roles')
    .meta({ type: 'object' })
    .optional()
    .describe('The same as `roles`, for each other workspace. The rest have no single sign-on.'),
});
export type SignInSettings = z.infer<typeof SignInSettings>;
