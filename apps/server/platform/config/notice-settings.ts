import { z } from 'zod';
import { Name } from '#libs/configuration/names';

const EnvironmentVariable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, with no "$", and not the secret');
const workspaces = z.array(Name).default([]).describe('The workspaces that it serves besides `default`.');

/** `mail` in the operator's file. */
export const MailSettings = z
  .strictObject({
    host: z.string().min(1).describe("The SMTP server's host."),
    port: z.int().min(1).max(65_535).optional().describe('It is 587 by default, or 465 with implicit TLS.'),
    tls: z
      .enum(['starttls', 'implicit', 'none'])
      .default('starttls')
      .describe('How the connection is secured. With `starttls`, the server must offer it.'),
    from: z
      .string()
      .includes('@', { error: 'Give an address, such as revline@example.com' })
      .describe("The sender's address."),
    user: z.string().min(1).optional().describe('The user to log in as. It goes with `passwordEnv`.'),
    passwordEnv: EnvironmentVariable.optional().describe('The environment variable that holds the password.'),
    workspaces,
  })
  .refine(({ user, passwordEnv }) => (user === undefined) === (passwordEnv === undefined), {
    error: 'Give both user and passwordEnv, or neither',
  });

export const EndpointUrl = z
  .url({ protocol: /^https?$/, error: 'Give an http or https address' })
  .regex(/^\w+:\/\/[^@/]*(\/|$)/, 'Give the address without a user or password');

/** One of `alertEndpoints` in the operator's file. */
export const EndpointSettings = z
  .strictObject({
    url: EndpointUrl.optional().describe('The address. Give this or `urlEnv`.'),
    urlEnv: EnvironmentVariable.optional().describe(
      "The environment variable that holds an address which is a secret, as Slack's is.",
    ),
    format: z
      .enum(['webhook', 'slack'])
      .default('webhook')
      .describe('Whether a notice is a signed webhook or a Slack message.'),
    secretEnv: EnvironmentVariable.optional().describe(
      'The environment variable that holds the Standard Webhooks secret which signs notices. Slack needs none.',
    ),
    workspaces,
  })
  .refine(({ url, urlEnv }) => !url !== !urlEnv, { path: ['url'], error: 'Give either url or urlEnv' })
  .refine(({ format, secretEnv }) => format === 'slack' || secretEnv, {
    path: ['secretEnv'],
    error: 'Name the variable that holds its secret. Only an endpoint with "format: slack" needs none',
  });
