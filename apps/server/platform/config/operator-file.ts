import { z } from 'zod';
import { faultsOf, listFaults } from '#libs/configuration/faults';
import { Name } from '#libs/configuration/names';
import { ModelName } from '#libs/configuration/schema';
import { ConnectorsSettings, secretVariablesOf } from '#libs/connectors/settings';
import { ModelProviders } from '#libs/models/provider-settings';
import { Prices } from '#libs/prices/prices';
import { EndpointSettings, MailSettings } from './notice-settings.js';
import { readOperatorYaml } from './operator-yaml.js';
import { WitnessList } from './witness-settings.js';
import { secretsWrittenIn } from '#libs/connectors/written-secrets';
import { proxySecrets } from '#libs/redaction/proxy-login';
import { SignInSettings } from './sign-in-settings.js';

/** Where others reach this server, with no slash at its end. Its path is plain, since it is written into pages. */
const PublicUrl = z
  .url({ protocol: /^https?$/, abort: true, error: 'Give an address such as https://example.com/revline' })
  .transform((address) => new URL(address))
  .refine(
    ({ href, origin, pathname }) => href === origin + pathname && /^(\/[\w.~%-]+)*\/?$/.test(pathname),
    'Give only the scheme, the host and a path of letters, digits, ".", "_" and "-"',
  )
  .transform(({ href }) => href.replace(/\/$/, ''));

/** It names everything that the server reaches out to. The API refers to those only by name. */
export const OperatorFile = z
  .strictObject({
    serve: z
      .strictObject({
        judge: ModelName.optional().describe(
          'The model that judges a criterion which names no check or judge, as "provider:model". It judges the ' +
            'runs that complete while it is set, in the workspaces that its provider serves. Give every node the ' +
            'same. For an earlier run, use `revline verdicts RUN --retry`.',
        ),
        hideAgentSource: z
          .boolean()
          .default(false)
          .describe('Shows instructions, files and `extra` only to the worker that claims a run.'),
        publicUrl: PublicUrl.optional().describe(
          "The server's address behind a proxy, for a run's gateway, webhooks, the console, `/docs` and `/openapi.json`. The server still answers at its own. Without it, addresses come from the request's `Host` and `X-Forwarded-Proto`, with no path.",
        ),
      })
      .prefault({})
      .describe('What concerns the server alone.'),
    signIn: SignInSettings.optional().describe('The OpenID Connect provider for single sign-on.'),
    models: ModelProviders.prefault({}).describe('The model providers. A model is named as "provider:model".'),
    prices: Prices.prefault({}).describe(
      'Your own prices for tokens, by model. One for `gpt-4o` also holds for `openai:gpt-4o`, `openai/gpt-4o` and ' +
        'its dated versions.',
    ),
    mail: MailSettings.optional().describe('The SMTP server that mails notices.'),
    alertEndpoints: z
      .record(Name, EndpointSettings)
      .prefault({})
      .describe('The addresses to which notices can be posted.'),
    connectors: ConnectorsSettings.prefault({}).describe('The MCP servers that offer tools.'),
    witnesses: WitnessList.prefault([]).describe(
      'The outside witnesses that cosign the logs. Each node sends them a change at once, and a busy log every 2 seconds. That appends nothing, and no command waits for it.',
    ),
  })
  .refine(({ serve: { judge }, models }) => judge === undefined || Object.hasOwn(models, judge.split(':')[0] ?? ''), {
    path: ['serve', 'judge'],
    error: 'Its provider is not among those under `models`',
  });
export type OperatorFile = z.infer<typeof OperatorFile>;

export function readOperatorFile(path: string | undefined): OperatorFile {
  const parsed = OperatorFile.safeParse((path === undefined ? undefined : readOperatorYaml(path)) ?? {});
  if (!parsed.success) throw new Error(`${path} has a mistake. ${listFaults(faultsOf(parsed.error))}.`);
  return parsed.data;
}

/** The environment variables that the file names as holding secrets. */
export function secretVariables({ models, connectors, mail, signIn, alertEndpoints }: OperatorFile): string[] {
  return [
    ...Object.values(models).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []),
    ...Object.values(connectors).flatMap(secretVariablesOf),
    ...Object.values(alertEndpoints).flatMap(({ secretEnv, urlEnv }) => [secretEnv ?? [], urlEnv ?? []].flat()),
    ...(signIn ? [signIn.clientSecretEnv] : []),
    ...(mail?.passwordEnv ? [mail.passwordEnv] : []),
  ];
}

/** The secrets in the server's environment, and those that the operator's file holds. */
export function operatorSecrets(file: OperatorFile): string[] {
  const variables = ['REVLINE_KEY', 'REVLINE_ADMIN_TOKEN', 'REVLINE_STORE', ...secretVariables(file)];
  return [
    ...variables.flatMap((name) => process.env[name]?.trim() ?? []),
    ...proxySecrets(),
    ...Object.values(file.connectors).flatMap(secretsWrittenIn),
  ];
}
