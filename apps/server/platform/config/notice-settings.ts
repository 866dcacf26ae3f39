import { z } from 'zod';
import { Name } from '#libs/configuration/names';

const EnvironmentVariable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, with no "$", and not the secret');
const workspaces = z.array(Name).default([]).describe('Served besides "default".');

/** `mail` in the operator's file. */
export const MailSettings = z
  .strictObject({
    host: z.string().min(1),
    port: z.int().min(1).max(65_535).optional().describe('587 by default, or 465 with implicit TLS.'),
    tls: z.enum(['starttls', 'implicit', 'none']).default('starttls'),
    from: z.string().includes('@', { error: 'Give an address, such as revline@example.com' }),
    user: z.string().min(1).optional(),
    passwordEnv: EnvironmentVariable.optional(),
    workspaces,
  })
  .refine(({ user, passwordEnv }) => (user === undefined) === (passwordEnv === undefined), {
    error: 'Give both user and passwordEnv, or neither',
  });

/** One of `alertEndpoints` in the operator's file. */
export const EndpointSettings = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'Give an http or https address' })
    .regex(/^\w+:\/\/[^@/]*(\/|$)/, 'Give the address without a user or password'),
  secretEnv: EnvironmentVariable.describe('It holds the Standard Webhooks secret that alerts are signed with.'),
  workspaces,
});
