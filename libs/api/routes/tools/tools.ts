import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { JsonObject } from '#libs/configuration/schema';
import { Effect } from '#libs/domain/tools/events';
import { asOf, Id, named, pageOf, paging, ShortText, Timestamp } from '../../fields.js';
import { route } from '../../route.js';
import { Agent } from '../agents.js';

export const Tool = named('Tool', {
  name: z.string().describe('`connector.tool`'),
  connector: z.string(),
  effect: Effect.describe('In dry run only a read is real. A destructive tool needs an acknowledgment.'),
  description: z.string().nullable(),
  inputSchema: JsonObject.nullable(),
});
export type Tool = z.infer<typeof Tool>;

export const Connector = named('Connector', {
  name: z.string(),
  tools: z.int().describe('How many it has in the catalog.'),
  memberCredentials: z.boolean().describe("Each call needs a member's credential."),
  problem: z
    .string()
    .nullable()
    .describe('Why the node that answers could not read its list, or what the list shows to be wrong in its settings.'),
});
export type Connector = z.infer<typeof Connector>;

export const Credential = named('Credential', {
  member: z.string(),
  connector: z.string(),
  setBy: z.string(),
  setAt: Timestamp,
});
export type Credential = z.infer<typeof Credential>;

const Secret = z
  .string()
  .trim()
  .min(LIMITS.shortestSecret)
  .max(LIMITS.longestSecret)
  .regex(/^[ -~]*$/, 'A credential is one line of ASCII');

export const toolRoutes = {
  listTools: route('GET /tools', {
    summary: "List the catalog: the tools of this workspace's connectors",
    query: { connector: Id.optional(), ...paging, ...asOf },
    answer: pageOf(Tool),
  }),
  listConnectors: route('GET /connectors', {
    summary: 'List the connectors, and whether they answer',
    query: paging,
    answer: pageOf(Connector),
  }),
  refreshConnector: route('POST /connectors/{connector}/refresh', {
    summary: "Read a connector's list of tools again, now",
    description:
      'A node also reads each list at its start, waiting up to 8 seconds, and then every 5 minutes. It uses no ' +
      "member's credential for that. A tool that the connector has dropped leaves the catalog.",
    slow: true,
    answer: Connector,
  }),
  acknowledgeTools: route('POST /agents/{agent}/acknowledge', {
    summary: 'Accept that an agent may call these destructive tools for real',
    body: { tools: z.array(ShortText).max(LIMITS.listItems) },
    answer: Agent,
  }),
  setRunAs: route('PUT /agents/{agent}/run-as', {
    summary: "Choose whose credentials an agent's tools use",
    body: { member: Name.nullable().describe("Yourself, unless you are an admin. Null is the agent's owner.") },
    answer: Agent,
  }),
  setCredential: route('PUT /members/{member}/credentials/{connector}', {
    summary: "Set a member's credential for a connector. No answer ever shows it",
    body: { secret: Secret },
    answer: Credential,
  }),
  removeCredential: route('DELETE /members/{member}/credentials/{connector}', {
    summary: "Stop using a member's credential",
    answer: z.null(),
  }),
  listCredentials: route('GET /members/{member}/credentials', {
    summary: 'List the connectors for which a member has a credential',
    query: { ...paging, ...asOf },
    answer: pageOf(Credential),
  }),
};
