import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { SentConfiguration } from '#libs/api/fields';
import type { Route } from '#libs/api/route';
import { routes, type Routes } from '#libs/api/routes';
import { Configuration } from '#libs/configuration/schema';
import { type Caller, may } from '#libs/domain/access/caller';
import type { CommandDefinition, Endpoint, QueryDefinition } from '../bus/endpoint.js';
import { endpoints } from '../features.js';

type Name = keyof Routes;

/** A route under one of these is about one agent, which the caller's scope is checked against. */
const OF_ONE_AGENT = /^\/(agents|runs\/\{run\}|proposals|approvals|writes)(\/|$)/;

const ALSO_OFFERED: Name[] = [
  ...(['getMe', 'getPolicy', 'listTools', 'previewSchedule'] as const),
  ...(['listRuns', 'listEvents', 'listActiveEvaluations'] as const),
];

const NEVER_OFFERED: Name[] = [
  // A new agent has assistant access off.
  ...(['createAgent', 'createStagingCopy'] as const),
  // These give out a secret or bind credentials, which would outlast the access.
  ...(['createTrigger', 'rotateSecret', 'setRunAs'] as const),
  // These need a claim, or a git repository.
  ...(['heartbeat', 'recordSteps', 'finishRun', 'importCommit'] as const),
];

/** A claim gives out a gateway token, and only a person decides what assistants may reach. */
const WITHHELD_FIELDS = ['claim', 'leaseSeconds', 'assistantAccess'];

/** Commands that only add. Any other may replace or end something, or set off real writes. */
const ADDITIVE: Name[] = [
  ...(['proposeFromRun', 'proposeForAgent', 'replyToProposal', 'retryProposal'] as const),
  ...(['stageProposal', 'saveRevision', 'deriveCriteria', 'retryJudging'] as const),
];
const ADDITIVE_UNLESS_OPERATOR: Name[] = ['forkRevision', 'pushAgentFile', 'requestTestRun'];

export interface AssistantTool {
  name: Name;
  endpoint: Endpoint;
  input: z.ZodObject;
}

function isOffered(name: Name, { path, atRoot }: Route): boolean {
  return !atRoot && !NEVER_OFFERED.includes(name) && (OF_ONE_AGENT.test(path) || ALSO_OFFERED.includes(name));
}

function toolFor(name: Name, endpoint: Endpoint): AssistantTool {
  const fields = Object.entries((endpoint.route.input as z.ZodObject).shape);
  const input = z.strictObject(Object.fromEntries(fields.filter(([field]) => !WITHHELD_FIELDS.includes(field))));
  return { name, endpoint, input };
}

/** Each has the name of its operation in the OpenAPI document. */
export const assistantTools = new Map<string, AssistantTool>(
  (Object.entries(routes) as [Name, Route][]).flatMap(([name, route]) => {
    const endpoint = endpoints.find((each) => each.route === route);
    return endpoint && isOffered(name, route) ? [[name, toolFor(name, endpoint)]] : [];
  }),
);

function definitionOf(endpoint: Endpoint): CommandDefinition | QueryDefinition {
  return 'command' in endpoint ? endpoint.command : endpoint.query;
}

/** A tool's schema must stand alone, so a configuration is spelt out where OpenAPI refers to it. */
function schemaOf({ shape }: z.ZodObject): Tool['inputSchema'] {
  const fields = Object.entries<z.ZodType>(shape).map(([name, field]): [string, z.ZodType] => {
    if (field === SentConfiguration) return [name, Configuration];
    const isOptional = field instanceof z.ZodOptional && field.unwrap() === SentConfiguration;
    return [name, isOptional ? Configuration.optional() : field];
  });
  const object = z.strictObject(Object.fromEntries(fields));
  const { $schema, ...schema } = z.toJSONSchema(object, { io: 'input', unrepresentable: 'any' });
  return schema as Tool['inputSchema'];
}

const schemas = new Map<Name, Tool['inputSchema']>();

/** Those that the caller can use. The hints say what a call can do at this caller's role. */
export function describeTools(caller: Caller, hidesSource: boolean): Tool[] {
  return [...assistantTools.values()].flatMap(({ name, endpoint, input }) => {
    const { permission, needsSource } = definitionOf(endpoint);
    if (![permission].flat().some((each) => may(caller, each)) || (needsSource && hidesSource)) return [];
    const inputSchema = schemas.get(name) ?? schemaOf(input);
    schemas.set(name, inputSchema);
    const readOnlyHint = 'query' in endpoint;
    const isAdditive = ADDITIVE.includes(name) || (ADDITIVE_UNLESS_OPERATOR.includes(name) && !may(caller, 'operate'));
    const annotations = { readOnlyHint, destructiveHint: !readOnlyHint && !isAdditive };
    return [{ name, description: endpoint.route.summary, inputSchema, annotations }];
  });
}
