import { z } from 'zod';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Effect } from '#libs/domain/tools/events';

const Variable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, such as CRM_TOKEN, with no "$"');
const HeaderName = z.string().regex(/^[\w-]+$/, 'A header\'s name is letters, digits and "-"');
/** YAML reads an unquoted port or flag as a number or a boolean. */
const Text = z
  .union([z.string(), z.int(), z.boolean()], { error: 'Expected text. Put it in quotes' })
  .transform(String);

const shared = {
  reads: z
    .array(z.string())
    .default([])
    .describe(
      'The tools that only read. Any other tool writes. A name here or under `destructive` that the connector has ' +
        'never offered stops the start. If the connector is down then, the server starts, and `revline tools` names ' +
        'the mistake later.',
    ),
  destructive: z
    .array(z.string())
    .default([])
    .describe(
      "Tools that need an agent's acknowledgment. While it has a name that the connector has never offered, every " +
        'tool that is not under `reads` counts as destructive.',
    ),
  trustHints: z
    .boolean()
    .default(false)
    .describe(
      "For tools in neither list, believe the connector's own hints. A write without a hint is then destructive, " +
        "as is MCP's default.",
    ),
  workspaces: z
    .array(z.string().min(1).normalize('NFC'))
    .default([])
    .describe('The workspaces that it serves besides `default`.'),
  timeoutSeconds: z.number().positive().max(300).default(30).describe('How long one call may take.'),
  concurrency: z
    .int()
    .min(1)
    .max(1000)
    .default(8)
    .describe(
      'The most calls at once, on each node. Further calls wait their turn. Each starts a process of its own, so ' +
        'give 1 to a program that keeps state in memory.',
    ),
};

export const OverStdio = z.strictObject({
  command: z
    .string({ error: 'Give a `command` to run, or the `url` of an MCP server' })
    .min(1)
    .describe(
      "A program that speaks MCP over stdio. It runs in the folder of the operator's file. Its standard error may " +
        "quote a call, so the server's log says only that there was some, once a minute. `REVLINE_LOG_LEVEL=debug` " +
        'shows up to 100 lines a minute, which no erasure reaches.',
    ),
  args: z.array(Text).default([]).describe("The program's arguments."),
  env: z
    .record(Variable, Text)
    .default({})
    .describe('Its environment, besides `HOME`, `LOGNAME`, `PATH`, `SHELL`, `TERM` and `USER`.'),
  secretEnv: z
    .array(Variable)
    .default([])
    .describe(
      "The variables of the server's own environment that are handed on to it. Unlike `args`, they stay out of " +
        'the list of processes.',
    ),
  memberCredential: z
    .strictObject({ env: Variable.describe('The variable in which the program gets it.') })
    .optional()
    .describe("Where a member's own credential goes."),
  ...shared,
});

const Address = z
  .url({ protocol: /^https?$/, error: 'Give an http or https address' })
  .regex(/^[^/]*\/\/[^/@]*(\/|$)/, 'Give the address without a user or password. A token goes in tokenEnv');

const OAuthSettings = z.strictObject({
  tokenUrl: Address.describe('The address that gives out tokens.'),
  clientId: Text.describe("Revline's id there."),
  clientSecretEnv: Variable.describe('The environment variable that holds its secret.'),
  scope: z.string().optional().describe('The scopes to ask for, separated by spaces.'),
  audience: z.string().optional().describe('The audience to ask for.'),
  resource: z
    .string()
    .optional()
    .describe(
      "The resource to ask for, which is the connector's `url` by default. An empty one is not sent, which " +
        'Microsoft Entra needs.',
    ),
});
export type OAuthSettings = z.infer<typeof OAuthSettings>;

export const OverHttp = z.strictObject({
  url: Address.describe(
    'The address of a Streamable HTTP server. A session is kept for the next call, and ended with `DELETE`.',
  ),
  headers: z
    .record(HeaderName.toLowerCase(), Text.pipe(z.string().regex(/^[ -~]*$/, 'A header holds one line of ASCII')))
    .default({})
    .describe('The headers that go with each request.'),
  tokenEnv: Variable.optional().describe('The environment variable that holds a bearer token.'),
  oauth: OAuthSettings.optional().describe(
    'OAuth client credentials, in place of `tokenEnv`. Each node gets a token, and renews it a minute before it ' +
      'expires or after a 401. The secret goes by HTTP Basic, or in the body if that is refused.',
  ),
  memberCredential: z
    .strictObject({
      header: HeaderName.toLowerCase().describe('The header that carries it.'),
      prefix: z.string().default('').describe('The text before it, such as "Bearer ".'),
    })
    .optional()
    .describe("Where a member's own credential goes."),
  ...shared,
});

export type ConnectorSettings = z.infer<typeof OverStdio> | z.infer<typeof OverHttp>;

/** Not a union, whose error would not name the key. */
const ConnectorSettings = z.looseObject({}).transform((given, { issues }): ConnectorSettings => {
  const fail = (path: PropertyKey[], message: string): number =>
    issues.push({ code: 'custom', input: undefined, path, message });
  if ('url' in given && 'command' in given) {
    fail(['url'], 'A connector has a `command` or a `url`, not both');
    return z.NEVER;
  }
  const parsed = ('url' in given ? OverHttp : OverStdio).safeParse(given);
  if (!parsed.success) {
    issues.push(...(parsed.error.issues as z.core.$ZodRawIssue[]));
    return z.NEVER;
  }
  if ('url' in parsed.data && parsed.data.oauth && (parsed.data.tokenEnv ?? parsed.data.headers.authorization))
    fail(['oauth'], 'It gives the bearer token, so leave out `tokenEnv` and any Authorization header');
  const { reads, destructive } = parsed.data;
  for (const tool of destructive.filter((each) => reads.includes(each)))
    fail(['destructive'], `"${tool}" is under \`reads\` too. A tool that only reads cannot be destructive`);
  return parsed.data;
});

/** The environment variables that hold its secrets. */
export function secretVariablesOf(settings: ConnectorSettings): string[] {
  if (!('url' in settings)) return settings.secretEnv;
  return [settings.tokenEnv, settings.oauth?.clientSecretEnv].filter((name) => name !== undefined);
}

/** All of `connectors` in the operator's file, by name. */
export const ConnectorsSettings = z.record(z.string().regex(/^[\w-]{1,64}$/), ConnectorSettings, {
  error: ({ code }) =>
    code === 'invalid_key' ? 'A connector\'s name is 1 to 64 ASCII letters, digits, "_" or "-"' : undefined,
});
export type ConnectorsSettings = z.infer<typeof ConnectorsSettings>;

/** What a connector says of its own tool. In MCP, one that does not say otherwise is destructive. */
export function hintOf({ annotations }: Tool): Effect {
  if (annotations?.readOnlyHint) return 'read';
  return annotations?.destructiveHint === false ? 'write' : 'destructive';
}

/** The operator's word comes first, and a tool that nobody vouches for writes. */
export function effectOf({ reads, destructive, trustHints }: ConnectorSettings, tool: string, hint: Effect): Effect {
  if (destructive.includes(tool)) return 'destructive';
  if (reads.includes(tool)) return 'read';
  return trustHints ? hint : 'write';
}
